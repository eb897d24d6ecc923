package server

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"github.com/clawguard/clawguard/internal/policy"
)

// metrics have no label that a caller chooses, so their number is fixed.
type metrics struct {
	decisions  *prometheus.CounterVec
	duration   prometheus.Histogram
	exposition fasthttp.RequestHandler
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	m := &metrics{
		decisions: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "clawguard_decisions_total",
			Help: "Calls judged, by effect and reason. An allow with a reason ran only because the mode is not strict."}, []string{"effect", "reason"}),
		duration: prometheus.NewHistogram(prometheus.HistogramOpts{Name: "clawguard_decision_duration_seconds",
			Help: "Time from a request's headers to its answer, any wait for a person included.", Buckets: prometheus.ExponentialBuckets(25e-6, 4, 10)}),
		exposition: fasthttpadaptor.NewFastHTTPHandler(promhttp.HandlerFor(registry, promhttp.HandlerOpts{})),
	}
	m.decisions.WithLabelValues(policy.Allow.String(), "")
	registry.MustRegister(m.decisions, m.duration, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) count(answer policy.Answer, started time.Time) {
	m.decisions.WithLabelValues(answer.Effect.String(), string(answer.Reason)).Inc()
	m.duration.Observe(time.Since(started).Seconds())
}

func (m *metrics) expose(r request) (any, error) {
	m.exposition(r.RequestCtx)
	return nil, nil
}
