package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/source/sourcetest"
	"github.com/clawguard/clawguard/manifest"
)

const wellKnown = "/.well-known/agent-skills/"

// pages is a site. A page that starts with "-> " redirects.
type pages struct {
	sync.Map
	url string
}

func newSite(t *testing.T) *pages {
	sourcetest.Setenv(t, sourcetest.Isolated)
	p := &pages{}
	p.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		page, found := p.Load(r.URL.Path)
		if !found {
			http.NotFound(w, r)
		} else if to, moved := strings.CutPrefix(page.(string), "-> "); moved {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			_, _ = io.WriteString(w, page.(string))
		}
	})
	return p
}

// publish lists and serves artifacts by their skills' names.
func (p *pages) publish(dir string, artifacts files) {
	listed := []files{{"name": "future", "type": "oci"}, {"name": "../up", "type": "skill-md"}}
	for name, data := range artifacts {
		kind := "archive"
		if strings.HasPrefix(data, "---") {
			kind = "skill-md"
		}
		listed = append(listed, files{"name": name, "type": kind, "url": "files/" + name, "digest": digestOf([]byte(data)), "unknown": "ignored"})
		p.Store(dir+"files/"+name, data)
	}
	index, _ := json.Marshal(map[string]any{"$schema": indexSchema, "skills": listed})
	p.Store(dir+"index.json", string(index))
}

// tarOf returns pdf's files and some further entries, as tar -C DIR . writes them.
func tarOf(t testing.TB, extra ...tar.Header) string {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	w := tar.NewWriter(zipped)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: "./", Typeflag: tar.TypeDir}))
	for name, mode := range map[string]int64{"SKILL.md": 0o644, "scripts/run.sh": 0o4755} {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: "./" + name, Mode: mode, Size: int64(len(pdf[name]))}))
		_, _ = io.WriteString(w, pdf[name])
	}
	for _, h := range extra {
		require.NoError(t, w.WriteHeader(&h))
	}
	_ = w.Close() // an entry may claim a size that it lacks
	require.NoError(t, zipped.Close())
	return out.String()
}

func zipOf(t testing.TB, content files) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, text := range content {
		h := &zip.FileHeader{Name: name}
		if strings.HasPrefix(text, "#!") {
			h.SetMode(0o755)
		}
		entry, err := w.CreateHeader(h)
		require.NoError(t, err)
		_, _ = io.WriteString(entry, text)
	}
	require.NoError(t, w.Close())
	return out.String()
}

func TestASitesSkillsAreFetchedAndPinnedByDigest(t *testing.T) {
	site := newSite(t)
	artifacts := files{"plain": skill("plain"), "zipped": zipOf(t, pdf),
		"tarred": tarOf(t, tar.Header{Name: "./scripts/same.sh", Typeflag: tar.TypeLink, Linkname: "./scripts/run.sh"})}
	site.publish(wellKnown, artifacts)
	for name, want := range map[string]files{"plain": {"SKILL.md": skill("plain")}, "zipped": pdf,
		"tarred": {"SKILL.md": pdf["SKILL.md"], "scripts/run.sh": pdf["scripts/run.sh"], "scripts/same.sh": pdf["scripts/run.sh"]}} {
		got := fetchOne(t, parsed(t, site.url, name))
		assert.Equal(t, manifest.Origin{Source: site.url, Path: name, Commit: digestOf([]byte(artifacts[name]))}, got.Origin)
		assert.Equal(t, want, filesIn(t, fetchOne(t, pinned(t, got.Origin)).Dir))
	}
	assert.ErrorContains(t, fetchError(t, parsed(t, site.url)), `two skills named "pdf"`, "their SKILL.md files give them one name")

	origin, next := fetchOne(t, parsed(t, site.url, "plain")).Origin, sourcetest.Skill("plain", "Do more.")
	site.Store(wellKnown+"files/plain", next)
	assert.ErrorContains(t, fetchError(t, pinned(t, origin)), "does not match the digest in its index")
	site.publish(wellKnown, files{"plain": next})
	assert.ErrorIs(t, fetchError(t, pinned(t, origin)), ErrChanged)
	site.Delete(wellKnown + "files/plain")
	head, err := newFetcher(t).Head(t.Context(), pinned(t, origin))
	require.NoError(t, err)
	assert.Equal(t, digestOf([]byte(next)), head)
}

func TestWhereAnIndexIsLookedFor(t *testing.T) {
	site := newSite(t)
	site.Store(wellKnown+"index.json", "<!doctype html>")
	assert.ErrorContains(t, fetchError(t, parsed(t, site.url)), "has no index of skills")
	assert.ErrorContains(t, fetchError(t, parsed(t, site.url+"/docs")), "no such repository")
	site.publish("/moved/", files{"root": skill("root")})
	site.Store(wellKnown+"index.json", "-> /moved/index.json")
	assert.Equal(t, "root", fetchOne(t, parsed(t, site.url+"/docs")).Name)
	site.publish("/docs"+wellKnown, files{"docs": skill("docs")})
	assert.Equal(t, "docs", fetchOne(t, parsed(t, site.url+"/docs")).Name)
}

func TestTheOlderIndex(t *testing.T) {
	site := newSite(t)
	site.Store("/.well-known/skills/index.json", `{"skills": [{"name": "pdf", "files": ["SKILL.md", "a #1.md"]}, {"name": "up", "files": ["../pdf/SKILL.md"]}]}`)
	site.Store("/.well-known/skills/pdf/SKILL.md", skill("pdf"))
	site.Store("/.well-known/skills/pdf/a #1.md", "One.")
	got := fetchOne(t, parsed(t, site.url, "pdf"))
	assert.Equal(t, files{"SKILL.md": skill("pdf"), "a #1.md": "One."}, filesIn(t, got.Dir))
	assert.Len(t, got.Notes, 1)
	assert.Equal(t, got.Origin, fetchOne(t, pinned(t, got.Origin)).Origin)
	assert.ErrorContains(t, fetchError(t, parsed(t, site.url, "up")), "leaves its folder")

	site.Store("/.well-known/skills/pdf/a #1.md", "Two.")
	assert.ErrorIs(t, fetchError(t, pinned(t, got.Origin)), ErrChanged)
	head, err := newFetcher(t).Head(t.Context(), pinned(t, got.Origin))
	require.NoError(t, err)
	assert.Equal(t, fetchOne(t, parsed(t, site.url, "pdf")).Origin.Commit, head)
}

func TestBadArchivesAreRefused(t *testing.T) {
	site := newSite(t)
	for _, c := range [][2]string{
		{tarOf(t, tar.Header{Name: "../up"}), "leaves its folder"},
		{tarOf(t, tar.Header{Name: "/absolute"}), "leaves its folder"},
		{tarOf(t, tar.Header{Name: "../up/", Typeflag: tar.TypeDir}), "leaves its folder"},
		{tarOf(t, tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: ".."}, tar.Header{Name: "a/b"}), "leaves its folder"},
		{tarOf(t, tar.Header{Name: "a/b", Typeflag: tar.TypeLink, Linkname: "../c"}), "leaves its folder"},
		{tarOf(t, tar.Header{Name: "pipe", Typeflag: tar.TypeFifo}), "a pipe"},
		{tarOf(t, tar.Header{Name: "SKILL.md"}), "listed twice"},
		{tarOf(t, tar.Header{Name: ".Git/config"}), "cannot hold the name"},
		{tarOf(t, tar.Header{Name: "a\x1b[2J"}), `cannot hold the name "a\x1b[2J"`},
		{tarOf(t, tar.Header{Name: "huge", Size: 1 << 40}), "past the limit"},
		{tarOf(t)[:60], "damaged"},
		{zipOf(t, files{"SKILL.md": skill("pdf"), `..\up`: ""}), "leaves its folder"},
		{zipOf(t, files{"pdf/SKILL.md": skill("pdf")}), "no SKILL.md at its top"},
		{"<!doctype html>", "neither a .tar.gz nor a .zip"},
	} {
		site.publish(wellKnown, files{"pdf": c[0]})
		assert.ErrorContains(t, fetchError(t, parsed(t, site.url)), c[1])
	}
}

func TestBadIndexesAreRefused(t *testing.T) {
	site := newSite(t)
	listing := func(entries ...string) string {
		return `{"$schema": "` + indexSchema + `", "skills": [{"name": "a", "type": "skill-md", ` + strings.Join(entries, `}, {"name": "a", "type": "skill-md", `) + `}]}`
	}
	digest := `, "digest": "` + digestOf(nil) + `"`
	for index, want := range map[string]string{
		`{"$schema": "v9", "skills": {}}`:                 "unknown format",
		`{"skills": [`:                                    "damaged",
		`{"skills": []}`:                                  "has no skill",
		"-> " + wellKnown + "index.json":                  "redirects too often",
		listing(`"url": "a"`):                             "no valid url and digest",
		listing(`"url": "a"` + digest):                    "it is not there",
		listing(`"url": "file:///a"` + digest):            "only public https://",
		listing(`"url": "a"`+digest, `"url": "b"`+digest): "lists two skills",
	} {
		site.Store(wellKnown+"index.json", index)
		assert.ErrorContains(t, fetchError(t, parsed(t, site.url)), want)
	}
	site.Store(wellKnown+"index.json", "\ufeff"+listing(`"url": "a", "digest": "any text"`))
	_, err := newFetcher(t).Head(t.Context(), parsed(t, site.url))
	assert.ErrorContains(t, err, "no valid url and digest")
}

// These addresses are only judged.
func TestWhereASiteMayLead(t *testing.T) {
	for address, want := range map[string][2]bool{
		"https://cdn.example/a": {true, true}, "http://cdn.example/a": {}, "ftp://127.0.0.1/a": {},
		"http://127.0.0.1/a": {false, true}, "https://localhost/a": {false, true}, "https://[::1]/a": {false, true},
	} {
		u, err := url.Parse(address)
		require.NoError(t, err)
		assert.Equal(t, want, [2]bool{new(site).checkAddress(u) == nil, (&site{local: true}).checkAddress(u) == nil}, address)
	}
}
