package telemetry

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
)

var quiet = slog.New(slog.DiscardHandler)

func TestOnlyTheVariablesThatAskForAnExportTurnItOn(t *testing.T) {
	const endpoint, asked = "EXPORTER_OTLP_ENDPOINT=https://collector.invalid ", "LOGS_EXPORTER=otlp " // never dialled
	for variables, want := range map[string]string{
		"":                   "off",
		"SERVICE_NAME=other": "off",
		endpoint:             "off",
		"EXPORTER_OTLP_LOGS_ENDPOINT=https://collector.invalid":                         "off",
		endpoint + "LOGS_EXPORTER=none":                                                 "off",
		asked + "SDK_DISABLED=TRUE":                                                     "off",
		asked + endpoint:                                                                "on",
		"LOGS_EXPORTER=console,otlp":                                                    "on",
		asked + "EXPORTER_OTLP_PROTOCOL=grpc":                                           "error",
		asked + "EXPORTER_OTLP_ENDPOINT=collector.invalid:4318":                         "error",
		asked + "EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_LOGS_PROTOCOL=http/protobuf": "on",
	} {
		t.Run(variables, func(t *testing.T) {
			for name := range strings.FieldsSeq("SDK_DISABLED LOGS_EXPORTER EXPORTER_OTLP_ENDPOINT EXPORTER_OTLP_LOGS_ENDPOINT EXPORTER_OTLP_PROTOCOL EXPORTER_OTLP_LOGS_PROTOCOL " + variables) {
				name, value, _ := strings.Cut(name, "=")
				t.Setenv("OTEL_"+name, value)
			}
			on, err := wantedByVariables()
			require.Equal(t, want == "on", on)
			require.Equal(t, want == "error", err != nil)
		})
	}
}

func TestABadFlagIsRefusedAndNotQuoted(t *testing.T) {
	for _, flag := range []string{"secret.invalid:4318", "grpc://secret.invalid", "https://user:secret@collector.invalid", "https://collector.invalid?key=secret", "http://"} {
		_, err := Start(t.Context(), flag, "test", quiet)
		require.ErrorIs(t, err, errAddress)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestNewRecordsOfALogAreExportedOnce(t *testing.T) {
	bodies := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, "/otlp/v1/logs", r.URL.Path)
		bodies <- string(body)
	}))
	defer server.Close()
	exporter, err := Start(t.Context(), server.URL+"/otlp/", "test", quiet)
	require.NoError(t, err)
	log := audit.Open(t.TempDir())
	require.NoError(t, log.Append(audit.Event{Resource: "/earlier"}))
	stop := exporter.Follow(log)
	require.NoError(t, log.Append(audit.Event{Resource: "/later"}))
	exporter.Export(audit.Record{Reason: "\xff", Resource: "/mended\xff"}, Source{Member: "dev"})
	stop()
	exporter.Close()
	close(bodies)
	all := ""
	for body := range bodies {
		all += body
	}
	for text, want := range map[string]int{"/earlier": 0, "/later": 1, "/mended\uFFFD": 1} {
		require.Equal(t, want, strings.Count(all, text), text)
	}
}
