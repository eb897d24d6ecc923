package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/clawguard/clawguard/internal/describe/servers"
)

const (
	// maxHeld is how much of a server's message is held, in case it lists tools.
	// A longer one streams through.
	maxHeld = 4 << 20
	// maxPinned is the longest message of a pinned server, none of which passes unread.
	maxPinned = 64 << 20
	pieceSize = 64 << 10
)

// framing says where a server's message ends.
type framing int

const (
	byLine  framing = iota // stdio
	byEvent                // server-sent events
	byBody                 // a whole HTTP body
)

// answers are a server's messages, as the client is to get them.
type answers struct {
	pieces
	review func(whole []byte) []byte
	// pinned says that no message may pass unread.
	pinned bool
	// unread is what Read has left of a part.
	unread []byte
}

func (p *Proxy) answersOf(ctx context.Context, server *bufio.Reader, by framing) *answers {
	review := p.review
	if by == byEvent {
		review = p.reviewEvent
	}
	return &answers{pieces: pieces{Reader: server, by: by}, pinned: p.Pins != nil, review: func(whole []byte) []byte { return review(ctx, whole) }}
}

// part returns the next message or, of one that is too long to hold, the next piece.
func (a *answers) part() []byte {
	if a.midMessage {
		piece, _ := a.next()
		return piece
	}
	limit := maxHeld
	if a.pinned {
		limit = maxPinned
	}
	held, whole := a.upTo(limit)
	if whole {
		return a.review(held)
	} else if a.pinned {
		a.midMessage, a.err = false, fmt.Errorf("the server sent a message of more than %d MiB, which is too long to check against its pinned tools; ask it for less at once, or run without --pin", limit>>20)
		return nil
	}
	return held
}

func (a *answers) Read(into []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.err != nil {
			return 0, a.err
		}
		a.unread = a.part()
	}
	n := copy(into, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// relay copies the server's lines to the client. It holds the lock while it writes one.
func (p *Proxy) relay(ctx context.Context, client io.Writer, writing sync.Locker, server io.Reader) error {
	in := p.answersOf(ctx, bufio.NewReaderSize(server, pieceSize), byLine)
	for in.err == nil {
		part := in.part()
		writing.Lock()
		_, err := client.Write(part)
		for in.midMessage && err == nil {
			_, err = client.Write(in.part())
		}
		writing.Unlock()
		if err != nil {
			return err
		}
	}
	if errors.Is(in.err, io.EOF) {
		return nil
	}
	return in.err
}

// pieces reads messages a buffer at a time.
type pieces struct {
	*bufio.Reader
	by                  framing
	midLine, midMessage bool
	err                 error
}

// next returns a piece, which lasts until the next, and whether it ends a message.
func (in *pieces) next() (piece []byte, last bool) {
	piece, err := in.ReadSlice('\n')
	full := errors.Is(err, bufio.ErrBufferFull)
	switch {
	case full:
	case err != nil:
		in.err, last = err, true
	case in.by == byEvent: // a comment between events keeps the stream alive, so it does not wait
		last = !in.midLine && len(bytes.TrimRight(piece, "\r\n")) == 0 || !in.midMessage && piece[0] == ':' && !hasBareCR(piece)
	default:
		last = in.by == byLine
	}
	in.midLine, in.midMessage = full, !last
	return piece, last
}

// upTo returns the next message, or its start if it is longer than limit.
func (in *pieces) upTo(limit int) (held []byte, whole bool) {
	if held, whole = in.next(); whole {
		return held, true
	}
	var parts [][]byte
	size := 0
	for ; !whole && size <= limit; held, whole = in.next() {
		parts, size = append(parts, bytes.Clone(held)), size+len(held)
	}
	return bytes.Join(append(parts, held), nil), whole
}

// hasBareCR reports whether some readers would see more than one line.
func hasBareCR(line []byte) bool { return bytes.ContainsRune(bytes.TrimRight(line, "\r\n"), '\r') }

// laxToolsKey finds what the laxest of clients could read as the key of a list.
var laxToolsKey = regexp.MustCompile(`(?i)"[\s\pZ\x{85}]*tools|\\[tnrfu]`)

// mayListTools spares most messages a parse. Letters can be escaped too.
func (p *Proxy) mayListTools(data []byte) bool {
	if p.Pins != nil {
		return hasToolsKey(data)
	}
	return bytes.Contains(data, []byte(`"tools"`)) || bytes.Contains(data, []byte(`\u006`)) || bytes.Contains(data, []byte(`\u007`))
}

// hasToolsKey reads a message in place, so that a large result is not copied.
func hasToolsKey(data []byte) bool {
	in := jsontext.NewDecoder(bytes.NewBuffer(data), verbatim)
	for {
		token, err := in.ReadToken()
		if err != nil {
			return !errors.Is(err, io.EOF) && laxToolsKey.Match(data)
		}
		if within, nth := in.StackIndex(in.StackDepth()); within == '{' && nth%2 == 1 && servers.FoldKey(token.String()) == "tools" {
			return true
		}
	}
}

// reviewEvent is review for the data of a server-sent event.
func (p *Proxy) reviewEvent(ctx context.Context, event []byte) []byte {
	if p.Pins == nil && !p.mayListTools(event) {
		return event
	}
	var data, others []byte
	for line := range bytes.FieldsFuncSeq(bytes.TrimPrefix(event, []byte("\uFEFF")), func(c rune) bool { return c == '\r' || c == '\n' }) {
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(append(slices.Grow(data, len(value)+1), value...), '\n')
		} else {
			others = append(append(others, line...), '\n')
		}
	}
	if reviewed := p.review(ctx, data); !bytes.Equal(reviewed, data) {
		return slices.Concat(others, []byte("data: "), reviewed, []byte("\n"))
	}
	return event
}

// review returns a server's message, less the tools that are hidden. A list is
// known by its shape, as clients differ on which ids they take for the same.
func (p *Proxy) review(ctx context.Context, data []byte) []byte {
	if !p.mayListTools(data) {
		return data
	}
	reviewed, err := p.hideTools(ctx, data)
	switch {
	case err == nil:
		return reviewed
	case p.Pins == nil:
		return data // each call is judged regardless
	}
	p.Logger.Warn("clawguard: a message of the server is withheld, as it cannot be checked against the pinned tools: " + err.Error())
	return failure(data, codeDenied, "clawguard: the server's answer cannot be checked against its pinned tools: "+err.Error())
}

type members = map[string]jsontext.Value

// readMembers decodes an object in which no key could be taken for another, or for known.
func readMembers(data []byte, into *members, known string) error {
	if err := json.Unmarshal(data, into, verbatim); err != nil {
		return err
	}
	return checkKeys(*into, known)
}

func (p *Proxy) hideTools(ctx context.Context, data []byte) ([]byte, error) {
	var envelope, result members
	if err := readMembers(data, &envelope, "result"); err != nil || envelope["result"].Kind() != '{' {
		return data, err
	}
	if err := readMembers(envelope["result"], &result, "tools"); err != nil || result["tools"].Kind() != '[' {
		return data, err
	}
	var definitions []jsontext.Value
	if err := json.Unmarshal(result["tools"], &definitions, verbatim); err != nil {
		return nil, err
	}
	tools := make([]definition, len(definitions))
	for i, text := range definitions {
		tools[i].text = text
		if err := cmp.Or(readMembers(text, new(members), "name"), json.Unmarshal(text, &tools[i], verbatim)); err != nil {
			return nil, err
		}
	}
	if p.Pins != nil {
		if err := p.Pins.check(ctx, tools, result["nextCursor"].Kind() != '"'); err != nil {
			return nil, err
		}
	}
	var shown []jsontext.Value
	for _, tool := range tools {
		if p.Pins != nil && p.Pins.refusal(tool.Name) != nil {
			p.Logger.Warn(fmt.Sprintf("clawguard: the tool %.200q is hidden: %s", tool.Name, p.Pins.advice()))
		} else if !p.rulesOut(ctx, tool.Name) {
			shown = append(shown, tool.text)
		}
	}

	// What is shown depends on the skill, so no shared cache may keep it.
	const private = `"private"`
	shared := (result["resultType"] != nil || result["cacheScope"] != nil) && string(result["cacheScope"]) != private
	if shared {
		result["cacheScope"] = jsontext.Value(private)
	} else if len(shown) == len(tools) {
		return data, nil
	}
	result["tools"], _ = json.Marshal(shown, verbatim) // all of these were just decoded
	envelope["result"], _ = json.Marshal(result, verbatim)
	line, err := json.Marshal(envelope, verbatim)
	return append(line, '\n'), err
}

// definition is one tool in a list.
type definition struct {
	Name string `json:"name"`
	text jsontext.Value
}
