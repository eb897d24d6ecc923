package proxy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/secret/vault"
)

// FuzzMessages checks that whatever a server sends, the command gets only whole messages, with no value in them.
func FuzzMessages(f *testing.F) {
	const text, ping = 1, 9
	secrets := &vault.Vault{}
	_, err := secrets.Add(secret.Binding{Name: "API_TOKEN", Host: "api.example.com"}, value)
	require.NoError(f, err)
	f.Add(slices.Concat(frame(text, []byte(value[:9])), frame(finalFrame|ping, []byte(value)), frame(finalFrame, []byte(value[9:]))))
	f.Add(frame(finalFrame|text, bytes.Repeat([]byte(value), 4)))
	f.Add([]byte{finalFrame | text, lengthIn8, 255, 255, 255, 255, 255, 255, 255, 255})
	f.Add(append([]byte{0, 0, 0, 0, byte(len(value))}, value...))
	f.Fuzz(func(t *testing.T, sent []byte) {
		got, _ := io.ReadAll(maskWebSocket(secrets, bytes.NewReader(sent)))
		for frames := bytes.NewBuffer(got); frames.Len() > 0; {
			first, size, err := readFrameHead(frames)
			require.NoError(t, err)
			require.NotZero(t, first&(finalFrame|controlFrame))
			require.LessOrEqual(t, size, uint64(frames.Len()))
			require.NotContains(t, string(frames.Next(int(size))), value)
		}
		got, _ = io.ReadAll(maskGRPC(secrets, bytes.NewReader(sent)))
		require.NotContains(t, string(got), value)
		for len(got) > 0 {
			size := 5 + int(binary.BigEndian.Uint32(got[1:]))
			require.LessOrEqual(t, size, len(got))
			got = got[size:]
		}
	})
}

// FuzzRange checks that a part is the one that its header names, and that the margins round it were fetched.
func FuzzRange(f *testing.F) {
	const margin = 5
	stored := strings.Repeat(value, 2)
	for _, asked := range []string{"bytes=10-19", "bytes=7-", "bytes=-3", "BYTES=0-4611686018427387903", "bytes=1-2,5-6", "bytes=92-", "items=1-2"} {
		f.Add(asked, "bytes -9223372036854775808-9223372036854775807/*")
	}
	f.Fuzz(func(t *testing.T, asked, claimed string) {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		request.Header.Set("Range", asked)
		part := widenRange(request.Header, margin)
		if part == nil {
			require.NotContains(t, strings.ToLower(request.Header.Get("Range")), "bytes")
			return
		}
		lying := &http.Response{Header: http.Header{"Content-Range": {claimed}}}
		if _, err := part.narrow(lying, strings.NewReader(stored)); err == nil {
			require.GreaterOrEqual(t, lying.ContentLength, int64(0))
		}
		server := httptest.NewRecorder()
		http.ServeContent(server, request, "", time.Time{}, strings.NewReader(stored))
		if server.Code != http.StatusPartialContent {
			return
		}
		fetched, answer := server.Body.String(), &http.Response{Header: server.Header()}
		body, err := part.narrow(answer, server.Body)
		require.NoError(t, err)
		if answer.StatusCode == http.StatusRequestedRangeNotSatisfiable {
			return
		}
		var first, last int
		_, err = fmt.Sscanf(answer.Header.Get("Content-Range"), "bytes %d-%d", &first, &last)
		require.NoError(t, err)
		got, err := io.ReadAll(body)
		require.NoError(t, err)
		require.Equal(t, stored[first:last+1], string(got))
		require.Equal(t, stored[max(0, first-margin):min(len(stored), last+1+margin)], fetched)
	})
}

// FuzzNames checks that the name server gives out only addresses of the sandbox's own loopback.
func FuzzNames(f *testing.F) {
	question := dnsmessage.Question{Name: dnsmessage.MustNewName("A.example."), Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET}
	seed, err := (&dnsmessage.Message{Questions: []dnsmessage.Question{question}}).Pack()
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, query []byte) {
		packed, err := new(names).answer(query)
		if err != nil {
			return
		}
		var reply dnsmessage.Message
		if reply.Unpack(packed) != nil { // a resolver would ask again
			return
		}
		for _, answer := range reply.Answers {
			require.EqualValues(t, 127, answer.Body.(*dnsmessage.AResource).A[0])
		}
	})
}
