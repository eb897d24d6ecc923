package hub

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/internal/telemetry"
)

// requestTimeout is how long a request that carries no file may take to arrive, and its answer to leave.
const requestTimeout = 30 * time.Second

// logFailuresEvery keeps an engine's outage from writing a line for each request of each laptop.
const logFailuresEvery = 30 * time.Second

// Hub is an [http.Handler].
type Hub struct {
	http.ServeMux
	history *history
	logger  *slog.Logger
	quotas  quotas
	// memory is shared by the files that are being checked and stored.
	memory *semaphore.Weighted

	archive  *archive
	machines *machines
	exporter *telemetry.Exporter
	// These are shared by the batches of violations that are under way.
	batchMemory, openMemory *semaphore.Weighted

	storingHoldings *semaphore.Weighted
	forgetting      rate.Sometimes
}

// New returns a hub. It asks nothing of the back end yet.
func New(b *Backend, logger *slog.Logger) *Hub {
	h := &Hub{history: newHistory(b, logger), logger: logger, memory: semaphore.NewWeighted(limits.MaxArchiveSize)}
	h.archive, h.machines = newArchive(b), newMachines(b, logger)
	h.batchMemory, h.openMemory = semaphore.NewWeighted(batchMemory), semaphore.NewWeighted(openMemory)
	h.storingHoldings, h.forgetting.Interval = semaphore.NewWeighted(holdingsAtOnce), forgetEvery
	for _, route := range routes {
		logging := &rate.Sometimes{Interval: logFailuresEvery}
		h.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) { h.serve(w, r, route, logging) })
	}
	return h
}

// request is one whose token has been accepted.
type request struct {
	*http.Request
	w     http.ResponseWriter
	state *team.State
	key   team.Key
	// member is the zero value for an invitation.
	member team.Member
	quota  *quota
}

func (h *Hub) serve(w http.ResponseWriter, r *http.Request, route route, logging *rate.Sometimes) {
	accepted, err := h.admit(w, r, route)
	if err == nil {
		defer accepted.quota.finish()
		err = route.serve(h, accepted)
	}
	if err == nil {
		return
	}
	refusal, ok := errors.AsType[*hubclient.Refusal](err)
	if !ok { // the cause may name what a member is not to know
		if !errors.Is(err, context.Canceled) {
			logging.Do(func() {
				h.logger.Error("a request failed, and this route logs no more failures for a while", "route", route.pattern, "for", logFailuresEvery, "error", err)
			})
		}
		refusal = hubclient.Refuse(http.StatusServiceUnavailable, "it cannot use its own storage now, and its log says why; try again in a moment")
	}
	if refusal.Status == http.StatusTooManyRequests || refusal.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	reply(w, refusal.Status, refusal)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // nobody is left to tell
}
