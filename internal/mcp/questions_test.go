package mcp

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	asksAboutRefunds = "rules: [{id: refunds, effect: ask, action: refund}, {effect: allow, action: '*'}]"
	yes              = `{"action":"accept","content":{"allow":true}}`
	canElicit        = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
)

var (
	refund    = call("refund", `{"sum":5}`)
	handshake = request(initialize, `{"capabilities":{"elicitation":{}}}`)
	ping      = request("ping", "{}")
	noes      = []string{`{"action":"decline"}`, `{"action":"cancel","content":{"allow":true}}`, `{"action":"accept"}`, `{"action":"accept","content":{"allow":"true"}}`, `null`}
)

func idIn(line string) string { return regexp.MustCompile(ownPrefix + `\w+`).FindString(line) }

func response(id, result string) string { return fmt.Sprintf(`{"id":%q,"result":%s}`+"\n", id, result) }

// chat is a proxy on stdio, with the test as both its client and its server.
type chat struct {
	*testing.T
	client, server       io.WriteCloser
	clientGot, serverGot *bufio.Reader
}

func startChat(t *testing.T, p *Proxy) *chat {
	fromClient, client := io.Pipe()
	clientGot, toClient := io.Pipe()
	serverGot, toServer := io.Pipe()
	fromServer, server := io.Pipe()
	go func() { _ = p.serve(t.Context(), fromClient, toClient, toServer, fromServer) }()
	t.Cleanup(func() { _, _, _, _ = client.Close(), server.Close(), clientGot.Close(), serverGot.Close() })
	return &chat{t, client, server, bufio.NewReader(clientGot), bufio.NewReader(serverGot)}
}

func (c *chat) send(to io.Writer, line string) {
	_, err := io.WriteString(to, line)
	require.NoError(c, err)
}

func (c *chat) read(from *bufio.Reader) string {
	line, err := from.ReadString('\n')
	require.NoError(c, err)
	return line
}

// answered returns what the client is told in return for a line, and passed what the server gets next.
func (c *chat) answered(line string) string { c.send(c.client, line); return c.read(c.clientGot) }
func (c *chat) passed(line string) string   { c.send(c.client, line); return c.read(c.serverGot) }

func TestAQuestionInTheOlderForm(t *testing.T) {
	p, _ := newProxy(t, "", asksAboutRefunds)
	c := startChat(t, p)
	for _, capabilities := range []string{`{}`, `{"elicitation":{"url":{}}}`} {
		c.passed(request(initialize, `{"capabilities":`+capabilities+`}`))
		assert.Contains(t, c.answered(refund), "CONFIRMATION_REQUIRED")
	}
	c.passed(handshake)

	question := c.answered(refund)
	assert.Regexp(t, `elicitation/create.*The tool “refund” needs your approval.*No skill is in force. A yes allows this one call.*Its arguments: {\\"sum\\":5}`, question)
	c.send(c.server, response(idIn(question), yes))
	c.read(c.clientGot)
	assert.Equal(t, ping, c.passed(ping), "the server cannot answer, and other messages go on")
	assert.Equal(t, refund, c.passed(response(idIn(question), yes)))

	for _, no := range noes {
		id := idIn(c.answered(refund))
		c.send(c.client, response(idIn(question), yes)) // the yes that has been used
		assert.Regexp(t, `"id":1,.*approval was refused.*"isError":true`, c.answered(response(id, no)), no)
	}

	id := idIn(c.answered(refund))
	c.passed(`{"method":"notifications/cancelled","params":{"requestId":1}}` + "\n")
	assert.Regexp(t, cancelled+".*"+id, c.read(c.clientGot))
	c.send(c.client, response(id, yes))

	id = idIn(c.answered(refund))
	p.waiting(every)[0].timer.Reset(0)
	assert.Regexp(t, cancelled+".*"+id, c.read(c.clientGot))
	assert.Contains(t, c.read(c.clientGot), "nobody approved it within 5 minutes")
	c.send(c.client, response(id, yes))

	c.answered(refund)
	require.NoError(t, c.client.Close())
	assert.Contains(t, c.read(c.clientGot), cancelled)
	rest, err := io.ReadAll(c.serverGot)
	require.NoError(t, err)
	assert.Empty(t, string(rest), "the server has seen no other call, and no answer")
}

func TestAQuestionInAResult(t *testing.T) {
	p, _ := newProxy(t, "", asksAboutRefunds)
	c := startChat(t, p)
	refund := func(sum int, more string) string {
		return request(callTool, fmt.Sprintf(`{"name":"refund","arguments":{"sum":%d},%s%s}`, sum, canElicit, more))
	}
	with := func(id, result string) string {
		return fmt.Sprintf(`,"requestState":%q,"inputResponses":{"clawguard":%s}`, id, result)
	}
	ask := func(line string) string {
		asked := c.answered(line)
		require.Contains(t, asked, `"resultType":"input_required"`)
		return idIn(asked)
	}
	assert.Contains(t, c.answered(strings.Replace(refund(5, ""), "elicitation", "roots", 1)), "CONFIRMATION_REQUIRED")

	id := ask(refund(5, ""))
	assert.JSONEq(t, refund(5, ""), c.passed(refund(5, with(id, yes))))
	assert.NotEqual(t, id, ask(refund(5, with(id, yes))), "a yes is good once")
	ask(refund(5, with("the server's", yes)))
	ask(refund(5, with(newID(), yes)))

	id = ask(refund(5, ""))
	ask(refund(500, with(id, yes)))
	ask(refund(5, with(id, yes)))

	id = ask(refund(5, ""))
	late := p.waiting(func(q *question) bool { return q.id == id })[0]
	late.timer.Reset(0)
	<-late.done
	ask(refund(5, with(id, yes)))

	for _, no := range noes {
		id = ask(refund(5, ""))
		assert.Regexp(t, `approval was refused.*"isError":true`, c.answered(refund(5, with(id, no))), no)
		ask(refund(5, with(id, yes)))
	}

	// The server's own round goes on after the question.
	own := `,"requestState":"round 2","inputResponses":{"name":{"action":"accept"}}`
	assert.JSONEq(t, refund(5, own), c.passed(refund(5, with(ask(refund(5, own)), yes))))
}

func TestQuestionsHaveLimits(t *testing.T) {
	p, _ := newProxy(t, "", asksAboutRefunds)
	c := startChat(t, p)
	c.passed(handshake)
	long := func(size int) string { return call("refund", `{"a":"\u001b`+strings.Repeat("x", size)+`"}`) }
	assert.Contains(t, c.answered(long(maxAsked)), "more than 1 MiB")
	for range maxQuestions {
		assert.Contains(t, c.answered(long(maxArguments)), "and 14 more characters")
	}
	assert.Contains(t, c.answered(refund), "64 questions are waiting")
	p.endAll(errCancelled, every)
}

func TestAQuestionAboutReachHasAChatsWords(t *testing.T) {
	p, _ := newProxy(t, "allowed-tools: Project", "")
	c := startChat(t, p)
	c.passed(handshake)
	question := c.answered(call("a", ""))
	assert.Regexp(t, `The tool “a” would use the MCP server s. This matters because .*The skill “notes” is in force. A yes allows this one call."`, question)
	assert.Equal(t, call("a", ""), c.passed(response(idIn(question), yes)))
}

func TestAQuestionInAStream(t *testing.T) {
	p, _ := newProxy(t, "", asksAboutRefunds)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(sessionHeader, "1")
		if r.Header.Get("Authorization") == "expired" {
			w.Header().Set(challengeHeader, `Bearer resource_metadata="http://`+r.Host+`/about"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, "{\"id\":1,\n\"result\":{}}")
	}))
	defer server.Close()
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	proxy := httptest.NewServer(p.Handler(target))
	defer proxy.Close()
	post := func(session, authorization, body string) (status int, challenge string, stream *bufio.Reader) {
		r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, proxy.URL, strings.NewReader(body))
		require.NoError(t, err)
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {eventStream}, sessionHeader: {session}, "Authorization": {authorization}}
		got, err := http.DefaultClient.Do(r)
		require.NoError(t, err)
		t.Cleanup(func() { got.Body.Close() })
		return got.StatusCode, got.Header.Get(challengeHeader), bufio.NewReader(got.Body)
	}
	approved := func(authorization string) string {
		_, _, stream := post("1", authorization, refund)
		question, _ := stream.ReadString('\n')
		post("2", "", response(idIn(question), noes[0])) // another session's answer
		status, _, _ := post("1", "", response(idIn(question), yes))
		assert.Equal(t, http.StatusAccepted, status)
		rest, _ := io.ReadAll(stream)
		return string(rest)
	}
	post("", "", handshake)
	_, _, other := post("2", "", refund)
	denial, _ := other.ReadString('\n')
	assert.Contains(t, denial, "CONFIRMATION_REQUIRED")

	assert.Equal(t, "\ndata: {\"id\":1,\ndata: \"result\":{}}\n\n", approved(""))
	assert.Contains(t, approved("expired"), "the server answered with status 401")
	status, challenge, _ := post("1", "expired", refund)
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Contains(t, challenge, proxy.URL)
	assert.Contains(t, approved("fresh"), "result")
}
