package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
)

// indexSchema marks version 0.2.0 of Agent Skills Discovery. An index with no schema is
// of version 0.1.0, which lists each skill's files and has no digests.
const indexSchema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"

var (
	indexPaths = []string{".well-known/agent-skills/index.json", ".well-known/skills/index.json"}

	errNoIndex = errors.New("has no index of skills")
	errAbsent  = errors.New("it is not there")
	errPrivate = errors.New("it is private")
)

// site is a site's index of skills.
type site struct {
	Schema string `json:"$schema"`
	Skills []listing

	fetcher  *Fetcher
	source   Source
	location *url.URL // of the index, after redirects
	local    bool     // the user named this machine
	received counter
}

// listing is one skill in an index.
type listing struct {
	Name, Type, URL, Digest string
	Files                   []string
}

func (f *Fetcher) openSite(ctx context.Context, s Source, base url.URL) (*site, error) {
	advice := "check the address. A git repository's ends in .git"
	for _, p := range indexPaths {
		index := &site{fetcher: f, source: s, local: isLoopback(&base)}
		data, location, err := index.get(ctx, base.JoinPath(p), maxIndexSize)
		if errors.Is(err, errPrivate) {
			advice = "it asks for credentials, which can go before the host, as in https://USER:TOKEN@HOST"
		} else if err != nil && !errors.Is(err, errAbsent) {
			return nil, err
		}
		index.location = location
		if found, err := index.decode(data, p); err != nil {
			return nil, err
		} else if found {
			return index, nil
		}
	}
	return nil, fmt.Errorf("%s %w at %s; %s", s, errNoIndex, indexPaths[0], advice)
}

// decode reads what the site served at a path, and reports whether that is an index.
func (w *site) decode(data []byte, p string) (found bool, _ error) {
	data = bytes.TrimLeft(data, "\ufeff \t\r\n")
	if !bytes.HasPrefix(data, []byte("{")) { // many sites answer any path with a page
		return false, nil
	}
	err := json.Unmarshal(data, w)
	switch {
	case w.Schema != "" && w.Schema != indexSchema:
		return false, fmt.Errorf("%s has an index in the unknown format %.200q; a newer ClawGuard may read it", w.source, w.Schema)
	case err != nil:
		return false, fmt.Errorf("%s has a damaged %s (%w); tell its owner", w.source, p, err)
	case len(w.Skills) > maxSkills:
		return false, fmt.Errorf("%s lists more than the limit of %d skills; download one yourself, and `clawguard adopt` its folder", w.source, maxSkills)
	}
	return w.Skills != nil, nil
}

// checkAddress refuses what is not HTTPS, and keeps a site from sending ClawGuard to this machine's own servers.
func (w *site) checkAddress(u *url.URL) error {
	if isLoopback(u) && w.local && u.Scheme == "http" || u.Scheme == "https" && (w.local || !isLoopback(u)) {
		return nil
	}
	return fmt.Errorf("it leads to %.200q, and only public https:// addresses are followed", withoutCredentials(u.String()))
}

// get downloads a file, and returns where redirects led.
func (w *site) get(ctx context.Context, u *url.URL, limit int) (data []byte, location *url.URL, err error) {
	client := http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if len(before) >= 10 {
			return errors.New("it redirects too often")
		}
		return w.checkAddress(next.URL)
	}}
	get := func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
		if err = cmp.Or(err, w.checkAddress(u)); err != nil {
			return err
		}
		// Otherwise Go would unpack a .tar.gz that is served as encoded, and its digest would not match.
		request.Header.Set("Accept-Encoding", "identity")
		response, err := client.Do(request)
		if err != nil {
			return cmp.Or(errors.Unwrap(err), err) // without the URL, which may hold a token
		}
		defer response.Body.Close()
		switch response.StatusCode {
		case http.StatusOK:
			location = response.Request.URL
			data, err = limits.ReadAll(io.TeeReader(response.Body, &w.received), limit)
			return err
		case http.StatusNotFound, http.StatusGone:
			return errAbsent
		case http.StatusUnauthorized, http.StatusForbidden:
			return errPrivate
		}
		return fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	err = w.fetcher.watch(ctx, w.source, w.received.Load, func(ctx context.Context) error {
		if err := get(ctx); err != nil {
			return fmt.Errorf("%s %w: %.200q: %w; check the address and the network, or tell its owner", w.source, ErrUnreachable, u.Path, err)
		}
		return nil
	})
	return data, location, err
}

// isKnown reports whether a listing is of a kind that can be read. The format says to pass over the others.
func (w *site) isKnown(l listing) bool {
	return isCleanPath(l.Name) && !strings.Contains(l.Name, "/") && (w.Schema == "" || l.Type == "skill-md" || l.Type == "archive")
}

func (w *site) find(_ context.Context, s Source) ([]*candidate, error) {
	var all []*candidate
	for _, l := range w.Skills {
		if !w.isKnown(l) {
			continue
		}
		c := &candidate{Skill: Skill{Name: l.Name, Origin: manifest.Origin{Source: s.URL, Path: l.Name}}, folder: l.Name, content: fmt.Sprint(l)}
		if w.Schema != "" && siteDigest.MatchString(l.Digest) {
			c.Origin.Commit = l.Digest
		}
		all = append(all, c)
	}
	if s.Path != "" {
		s.Skills, s.Path = []string{s.Path}, ""
	} else if s.exact && len(s.Skills) == 0 && len(all) > 1 {
		return nil, fmt.Errorf("%s has %d skills, and it is not known which is meant; add it again with --skill", s, len(all))
	}
	return choose(s, all, nil)
}

func (w *site) download(ctx context.Context, skills []*candidate) (err error) {
	var unpacked int64
	for _, c := range skills {
		l := w.Skills[slices.IndexFunc(w.Skills, func(l listing) bool { return l.Name == c.Origin.Path && w.isKnown(l) })]
		if w.Schema == "" {
			err = w.downloadFiles(ctx, c, l)
		} else {
			err = w.downloadArtifact(ctx, c, l)
		}
		if err != nil {
			return err
		}
		if pinned := w.source.Commit; pinned != "" && pinned != c.Origin.Commit {
			return fmt.Errorf("%s %w: its skill %q is no longer the one that was pinned, and a site keeps no old versions; add it again to review what is there now",
				w.source, ErrChanged, c.Name)
		}
		for _, each := range c.files {
			unpacked += int64(len(each.data))
		}
		if unpacked > w.fetcher.sizeLimit() {
			return w.fetcher.tooLarge(w.source)
		}
	}
	return nil
}

// downloadArtifact gets a SKILL.md or an archive, and checks its digest before it reads any of it.
func (w *site) downloadArtifact(ctx context.Context, c *candidate, l listing) error {
	u, err := w.location.Parse(l.URL)
	if err != nil || l.URL == "" || !siteDigest.MatchString(l.Digest) {
		return c.refusal(errors.New("the index gives it no valid url and digest"))
	}
	data, _, err := w.get(ctx, u, limits.MaxArchiveSize)
	if err != nil {
		return err
	}
	if digestOf(data) != l.Digest {
		return fmt.Errorf("%s %w: its skill %q does not match the digest in its index; try again in case it was being updated, or tell its owner", w.source, ErrChanged, l.Name)
	}
	if l.Type == "skill-md" {
		c.files = []file{{path: filename.SkillFile, data: data}}
	} else if c.files, err = unpack(data); err != nil {
		return c.refusal(err)
	}
	return nil
}

// downloadFiles gets a skill of the older index. Its digest is that of a line for each file, in
// order of path: the path, a NUL byte and the file's digest.
func (w *site) downloadFiles(ctx context.Context, c *candidate, l listing) error {
	if len(l.Files) > limits.MaxFiles {
		return c.refusal(errSkillTooLarge)
	}
	var lines []byte
	for _, p := range slices.Sorted(slices.Values(l.Files)) {
		if err := checkPath(p); err != nil {
			return c.refusal(err)
		}
		data, _, err := w.get(ctx, w.location.ResolveReference(&url.URL{Path: l.Name + "/" + p}), limits.MaxArchiveSize)
		if err != nil {
			return err
		}
		c.files = append(c.files, file{path: p, data: data})
		lines = fmt.Appendf(lines, "%s\x00%s\n", p, digestOf(data))
	}
	c.Origin.Commit = digestOf(lines)
	c.Notes = append(c.Notes, "the site's index has no digests, so the files were taken as they were served")
	return nil
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
