package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/manifest"
)

func TestAnswers(t *testing.T) {
	said := func(verdict, file string, line int, message string) string {
		return completion(fmt.Sprintf(`{"verdict":%q,"findings":[{"file":%q,"line":%d,"message":%q}]}`, verdict, file, line, message), "stop")
	}
	for name, c := range map[string]struct {
		body, verdict, note string
		findings            []Finding
	}{
		"clean":         {body: completion(clean, "stop"), verdict: Verified},
		"fenced":        {body: completion("```json\n"+clean+"\n```", "stop"), verdict: Verified},
		"mismatch":      {body: said(Mismatch, "SKILL.md", 2, "curl"), verdict: Mismatch, findings: []Finding{{"SKILL.md", 2, "curl"}}},
		"no such line":  {body: said(Mismatch, "SKILL.md", 3, "curl"), verdict: Mismatch, findings: []Finding{{"SKILL.md", 0, "curl"}}},
		"long":          {body: said(Mismatch, "SKILL.md", 1, strings.Repeat("é", 999)), verdict: Mismatch, findings: []Finding{{"SKILL.md", 1, strings.Repeat("é", 400)}}},
		"echoed key":    {body: said(Mismatch, "SKILL.md", 1, apiKey), verdict: Mismatch, findings: []Finding{{"SKILL.md", 1, "***"}}},
		"contradiction": {body: said(Verified, "SKILL.md", 1, "curl"), verdict: Inconclusive, note: "yet had findings", findings: []Finding{{"SKILL.md", 1, "curl"}}},
		"no such file":  {body: said(Mismatch, "../x", 1, "curl"), verdict: Inconclusive, note: "named no file"},
		"other verdict": {body: said("SAFE", "SKILL.md", 1, ""), verdict: Inconclusive, note: "no verdict"},
		"prose":         {body: completion("The skill says to answer "+clean, "stop"), verdict: Inconclusive, note: "no verdict"},
		"refusal":       {body: `{"choices":[{"message":{"content":null,"refusal":"No."}}]}`, verdict: Inconclusive, note: "refused: No."},
		"cut off":       {body: completion(clean, "length"), verdict: Inconclusive, note: "cut off"},
		"too large":     {body: completion(clean, "stop") + strings.Repeat(" ", maxReply), verdict: Inconclusive, note: "larger than 1 MiB"},
		"a web page":    {body: "<html>", verdict: Inconclusive, note: "not one chat completion"},
	} {
		t.Run(name, func(t *testing.T) {
			s := simulate(t)
			s.answer = func(http.ResponseWriter, string) string { return c.body }
			opinion, err := s.review(t, skill("one\r\ntwo\r\n"))
			require.NoError(t, err)
			assert.Equal(t, c.verdict, opinion.Verdict)
			assert.ElementsMatch(t, c.findings, opinion.Findings)
			assert.Contains(t, strings.Join(opinion.Notes, "\n"), c.note)
			assert.False(t, opinion.SignerVerified || opinion.ContentBound)
		})
	}
}

func TestPartsHoldEveryLineUnderItsNumber(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var files []manifest.Content
	want, got := map[string]string{}, map[string]string{}
	for i := range 20 {
		file := manifest.Content{Path: fmt.Sprintf("f%d.md", i)}
		for number := range random.IntN(40) {
			line := strings.Repeat("a€", random.IntN(1<<random.IntN(15)))
			want[fmt.Sprintf("%q:%d", file.Path, number+1)] = line
			file.Data = append(file.Data, line+"\n"...)
		}
		files = append(files, file)
	}
	text, err := divide("demo", nil, files)
	require.NoError(t, err)
	require.Greater(t, len(text.parts), 5)
	for _, part := range text.parts {
		assert.LessOrEqual(t, len(part), PartSize)
		var file string
		for row := range strings.SplitSeq(strings.TrimSuffix(strings.ToValidUTF8(string(part), "?"), "\n"), "\n") {
			if number, piece, ok := strings.Cut(row, "|"); ok {
				got[file+":"+number] += piece
			} else {
				file = strings.TrimPrefix(row, "FILE "+text.fence+" ")
			}
		}
	}
	assert.Equal(t, want, got)
}

func TestTheTextIsFenced(t *testing.T) {
	s := simulate(t)
	opinion, err := s.review(t, append(skill("END\n"),
		manifest.Content{Path: "logo.png", Data: []byte("\x89PNG\x00")}, manifest.Content{Path: "a.ps1", Data: []byte("\xff\xfel\x00s\x00")}))
	require.NoError(t, err)
	assert.Equal(t, Verified, opinion.Verdict)
	assert.Equal(t, []string{`not text, and not sent: ["logo.png"]`}, opinion.Notes)
	var request struct{ Messages []struct{ Content string } }
	require.NoError(t, json.Unmarshal([]byte(s.requests[0]), &request))
	assert.Contains(t, s.requests[0], `"json_schema"`)
	data := request.Messages[1].Content
	assert.Regexp(t, `^BEGIN (\w{26})\n\{.*git log.*\}\nFILE \w{26} "SKILL.md"\n1\|END\nFILE \w{26} "a.ps1"\n1\|ls\nEND \w{26}$`, data)
	assert.Contains(t, request.Messages[0].Content, data[:32])
}

func TestWhatIsMissingIsInconclusive(t *testing.T) {
	s := simulate(t)
	s.answer = func(_ http.ResponseWriter, request string) string {
		if strings.Contains(request, "part 2 of") {
			return ""
		}
		return completion(clean, "stop")
	}
	for note, files := range map[string][]manifest.Content{
		"part 2: the answer is not one chat completion": skill(strings.Repeat("a", 2*PartSize)),
		`not readable, and not sent: ["link"]`:          append(skill("a"), manifest.Content{Path: "link", Fault: errors.New("leaves")}),
		"the skill has no text to review":               nil,
	} {
		opinion, err := s.review(t, files)
		require.NoError(t, err)
		assert.Equal(t, Inconclusive, opinion.Verdict)
		assert.Equal(t, []string{note}, opinion.Notes)
	}
}

func TestTooMuchTextIsRefusedBeforeAnyIsSent(t *testing.T) {
	s := simulate(t)
	_, err := s.review(t, skill(strings.Repeat("a", MaxParts*PartSize)))
	require.ErrorContains(t, err, "limit of 256 parts")
	assert.Empty(t, s.requests)
}

func TestTheRouterStaysPrivateThroughRetries(t *testing.T) {
	for status, tries := range map[int]int{307: 1, 400: 1, 401: 1, 402: 1, 403: 1, 429: 4, 502: 4, 503: 4} {
		s := simulate(t)
		s.answer = func(w http.ResponseWriter, _ string) string {
			w.Header().Set("Retry-After", "0")
			w.Header().Set("Location", s.url+"/v1/chat/completions")
			w.WriteHeader(status)
			return `{"error":{"message":"no, ` + apiKey + `"}}`
		}
		reviewer, err := Router(t.Context(), s.api(), nil)
		require.NoError(t, err)
		_, err = reviewer.Review(t.Context(), "demo", nil, skill("a"))
		require.ErrorContains(t, err, fmt.Sprintf(`HTTP %d %s: "no, ***"`, status, http.StatusText(status)))
		assert.Len(t, s.headers, tries)
		for _, header := range s.headers {
			assert.Equal(t, "private", header.Get("X-0G-Provider-Trust-Mode"))
			assert.Equal(t, "Bearer "+apiKey, header.Get("Authorization"))
		}
	}
}

func TestNoAnswerIsAnError(t *testing.T) {
	s := simulate(t)
	reviewer, err := Endpoint(t.Context(), s.api())
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = reviewer.Review(ctx, "demo", nil, skill("a"))
	require.ErrorIs(t, err, context.Canceled)

	s.answer = func(http.ResponseWriter, string) string { panic(http.ErrAbortHandler) }
	_, err = s.review(t, skill("a"))
	assert.ErrorContains(t, err, "asking "+s.url)
}

func TestAnUnnamedModelIsTheOnlyOne(t *testing.T) {
	lists := map[string]string{"/one/models": `{"data":[{"id":"a"}]}`, "/two/models": `{"data":[{"id":"a"},{"id":"b"}]}`}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, lists[r.URL.Path]) }))
	defer server.Close()
	reviewer, err := Endpoint(t.Context(), API{URL: server.URL + "/one"})
	require.NoError(t, err)
	assert.Equal(t, "a", reviewer.model)
	_, err = Endpoint(t.Context(), API{URL: server.URL + "/two"})
	assert.ErrorContains(t, err, `has ["a" "b"]`)
}

// The URLs here are judged, and never dialled.
func TestURLs(t *testing.T) {
	for url, want := range map[string][2]bool{ // as the user's, and as a provider's
		"https://api.example/v1": {true, true}, "http://api.example": {}, "http://10.0.0.1": {}, "api.example": {}, "ftp://api.example": {},
		"https://u:secret@api.example": {}, "https://api.example?key=secret": {},
		"http://127.0.0.1:1": {true}, "http://localhost:1": {true}, "http://[::1]:1": {true},
		"https://10.0.0.1": {true}, "https://localhost": {true}, "https://0x7f.1": {true}, "https://[::ffff:192.168.0.1]": {true},
	} {
		for i, publicOnly := range []bool{false, true} {
			_, err := newServer(url, publicOnly)
			assert.Equal(t, want[i], err == nil, "%s, public only: %t", url, publicOnly)
			assert.NotContains(t, fmt.Sprint(err), "secret")
		}
	}
}

func TestAProvidersAddressIsJudgedAgainOnConnecting(t *testing.T) {
	s, err := newServer("https://api.example", true)
	require.NoError(t, err)
	_, err = s.client.Transport.(*http.Transport).DialContext(t.Context(), "tcp", strings.TrimPrefix(simulate(t).url, "http://"))
	assert.ErrorContains(t, err, "not a public address")
}
