// Package telemetry exports violations as OpenTelemetry log records, by OTLP over HTTP.
//
// Each is the event clawguard.violation, with the severity WARN and the reason as its body. service.name is
// clawguard-hub or clawguard. The attributes are host.name, session.id, and these fields of the [audit.Record]
// under the prefix "clawguard.": outcome, reason, rule, mode, skill, manifest_hash, tool, resource, agent,
// state_hash, sequence and count. A hub adds clawguard.member, and clawguard.log, the key of the machine's log.
//
// No call waits for the collector. Up to 16,384 records wait in memory, so a long outage or a kill loses some.
// A record is exported twice if a restored hub is sent it again, or if two sidecars share a home folder.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr/funcr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/log"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"

	"github.com/clawguard/clawguard/audit"
)

const (
	// queueSize is how many records may wait for the collector, unless OTEL_BLRP_MAX_QUEUE_SIZE says otherwise.
	queueSize = 16384
	// closeTimeout bounds the last export.
	closeTimeout = 5 * time.Second
)

// errAddress quotes nothing, since an address may hold a token.
var errAddress = errors.New("want the http or https address of a collector, such as http://localhost:4318; a password goes in OTEL_EXPORTER_OTLP_HEADERS")

// Exporter sends records in the background. A nil one is off, and its methods do nothing.
type Exporter struct {
	provider *sdklog.LoggerProvider
	records  log.Logger
	logger   *slog.Logger
}

// Start returns the exporter that the value of --otlp asks for, or else the standard variables, or nil if neither does.
// Those variables may be meant for another program, so ones that cannot be followed are only logged. The SDK has one
// log for the whole process, which goes to logger from now on.
func Start(ctx context.Context, flag, service string, logger *slog.Logger) (*Exporter, error) {
	var options []otlploghttp.Option
	if flag != "" {
		address, err := parseAddress(flag)
		if err != nil {
			return nil, fmt.Errorf("--otlp: %w", err)
		}
		address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/v1/logs") + "/v1/logs"
		options = append(options, otlploghttp.WithEndpointURL(address.String()))
	} else if wanted, err := wantedByVariables(); !wanted {
		if err != nil {
			logger.Warn("violations are not exported to OpenTelemetry", "error", err)
		}
		return nil, nil
	}
	complain := func(cause any) { logger.Warn("the export to OpenTelemetry may lack some violations", "error", cause) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { complain(err) }))
	otel.SetLogger(funcr.New(func(_, text string) { complain(text) }, funcr.Options{Verbosity: 1}))
	client, err := otlploghttp.New(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("exporting to OpenTelemetry: %w", err)
	}
	self, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", service)), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		logger.Warn("a part of OTEL_RESOURCE_ATTRIBUTES is left out", "error", err)
	}
	var queue []sdklog.BatchProcessorOption
	if os.Getenv("OTEL_BLRP_MAX_QUEUE_SIZE") == "" {
		queue = append(queue, sdklog.WithMaxQueueSize(queueSize))
	}
	provider := sdklog.NewLoggerProvider(sdklog.WithResource(self), sdklog.WithProcessor(sdklog.NewBatchProcessor(client, queue...)))
	logger.Info("violations are exported to OpenTelemetry, in clear")
	return &Exporter{provider: provider, records: provider.Logger("github.com/clawguard/clawguard"), logger: logger}, nil
}

func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || address.User != nil || address.RawQuery != "" {
		return nil, errAddress
	}
	return address, nil
}

// wantedByVariables reads those that turn an export on or off. The SDK reads the rest. An endpoint alone is
// not enough: it is often set for a whole machine, and violations are exported in clear.
func wantedByVariables() (bool, error) {
	setting := func(name string) string {
		return strings.TrimSpace(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_LOGS_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name)))
	}
	exporters := strings.Fields(strings.ReplaceAll(strings.ToLower(os.Getenv("OTEL_LOGS_EXPORTER")), ",", " "))
	endpoint, named := setting("ENDPOINT"), slices.Contains(exporters, "otlp")
	switch {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), !named:
		return false, nil
	case strings.EqualFold(setting("PROTOCOL"), "grpc"):
		return false, errors.New("the variables ask for gRPC; set OTEL_EXPORTER_OTLP_LOGS_PROTOCOL to http/protobuf, and OTEL_EXPORTER_OTLP_LOGS_ENDPOINT to the collector's HTTP address")
	}
	if _, err := parseAddress(endpoint); err != nil && endpoint != "" {
		return false, fmt.Errorf("OTEL_EXPORTER_OTLP_ENDPOINT: %w", err)
	}
	return true, nil
}

// Source says whose a record is. An empty field is left out.
type Source struct{ Member, Machine, Log string }

// Export queues a record, and never waits.
func (e *Exporter) Export(r audit.Record, from Source) {
	if e == nil {
		return
	}
	var record log.Record
	record.SetEventName("clawguard.violation")
	record.SetTimestamp(time.UnixMilli(r.Timestamp))
	record.SetSeverity(log.SeverityWarn)
	record.SetSeverityText("WARN")
	record.SetBody(attribute.StringValue(validText(r.Reason)))
	manifest := ""
	if !r.ManifestHash.IsZero() {
		manifest = r.ManifestHash.String()
	}
	attributes := []attribute.KeyValue{attribute.Int64("clawguard.sequence", r.Sequence), attribute.Int64("clawguard.count", r.Violations())}
	for _, field := range [][2]string{
		{"clawguard.member", from.Member}, {"host.name", from.Machine}, {"clawguard.log", from.Log},
		{"clawguard.outcome", string(r.Outcome)}, {"clawguard.reason", r.Reason}, {"clawguard.rule", r.Rule}, {"clawguard.mode", r.Mode},
		{"clawguard.skill", r.SkillID}, {"clawguard.manifest_hash", manifest}, {"clawguard.tool", r.BlockedTool}, {"clawguard.resource", r.Resource},
		{"clawguard.agent", r.AgentID}, {"session.id", r.SessionID}, {"clawguard.state_hash", r.StateHash},
	} {
		if field[1] != "" {
			attributes = append(attributes, attribute.String(field[0], validText(field[1])))
		}
	}
	record.AddAttributes(attributes...)
	e.records.Emit(context.Background(), record)
}

// Close makes a last attempt to send what waits, and logs a failure.
func (e *Exporter) Close() {
	if e == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if err := e.provider.Shutdown(ctx); err != nil {
		e.logger.Warn("the last violations may not have reached OpenTelemetry", "error", err)
	}
}

// validText mends what is not UTF-8, as one such byte would fail a request with everyone's records.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
