//go:build unix

package inventory_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const countedCall = `{"skill":"defi-reader","tool":"wallet.read_balance","session":"counted"}`

// serve starts a sidecar, posts each "ROUTE BODY" to it, stops it, and returns the answers.
func (s site) serve(requests ...string) (answers []string) {
	dir, err := os.MkdirTemp("", "socket") // a socket's path must be short
	require.NoError(s, err)
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "s")
	cmd := s.command("serve --child --socket " + socket)
	stdin, err := cmd.StdinPipe()
	require.NoError(s, err)
	require.NoError(s, cmd.Start())
	defer func() {
		assert.NoError(s, stdin.Close())
		assert.NoError(s, cmd.Wait())
	}()
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	post := func(request string) (string, error) {
		route, body, _ := strings.Cut(request, " ")
		reply, err := client.Post("http://localhost/v1/"+route, "application/json", strings.NewReader(body))
		if err != nil {
			return "", err
		}
		defer reply.Body.Close()
		text, err := io.ReadAll(reply.Body)
		return string(text), err
	}
	require.Eventually(s, func() bool { _, err := post("ready"); return err == nil }, time.Minute, 10*time.Millisecond)
	for _, request := range requests {
		answer, err := post(request)
		require.NoError(s, err)
		answers = append(answers, answer)
	}
	return answers
}

// fillSidecar activates a skill in one session, and spends 9 of its 10 calls in another.
func (s site) fillSidecar() {
	requests := []string{`activate {"skill":"defi-reader","session":"active"}`}
	for range 9 {
		requests = append(requests, "check "+countedCall)
	}
	require.Contains(s, s.serve(requests...)[9], `"allow"`)
}

func (s site) goOnWithSidecar() {
	answers := s.serve("check "+countedCall, "check "+countedCall, `check {"tool":"wallet.transfer","session":"active"}`)
	assert.Contains(s, answers[0], `"allow"`)
	assert.Contains(s, answers[1], "SESSION_LIMIT_EXCEEDED")
	assert.Contains(s, answers[2], "IN_BLOCKED_TOOLS")
}

// The file of counts is large and sparse, so a fixture keeps it compressed.
func (s site) packCounts() {
	path := filepath.Join(s.home, "sidecar", "counts")
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(s.read(path))
	require.NoError(s, err)
	require.NoError(s, writer.Close())
	s.write(path, packed.Bytes())
	require.NoError(s, os.Rename(path, path+".gz"))
}

func (s site) unpackCounts() {
	path := filepath.Join(s.home, "sidecar", "counts")
	reader, err := gzip.NewReader(bytes.NewReader(s.read(path + ".gz")))
	require.NoError(s, err)
	data, err := io.ReadAll(reader)
	require.NoError(s, err)
	s.write(path, data)
}

func TestDoctorNamesTheSidecarsDamagedFiles(t *testing.T) {
	t.Parallel()
	s := filled(t)
	s.fillSidecar()
	s.must("doctor")
	for _, name := range []string{"sessions-1", "counts", "head"} { // the reverse of the order in which they are read
		path := filepath.Join(s.home, "sidecar", name)
		require.NoError(t, os.Truncate(path, 9))
		assert.Regexp(t, path+" is damaged(?s).*remove it", s.refused("doctor"))
	}
	require.NoError(t, os.RemoveAll(filepath.Join(s.home, "sidecar")))
	s.fillSidecar()
}
