package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/clawguard/clawguard/manifest"
)

// Skill is a skill that has been fetched.
type Skill struct {
	// Name is the frontmatter's name if that is a valid id, and otherwise the folder's.
	Name string
	// Origin has the skill's own path, and the commit or the digest that was fetched.
	Origin manifest.Origin
	// Tag says that Origin.Ref is a tag. It is not known when a Commit was asked for.
	Tag bool
	// Dir holds the files until the Fetcher is closed. It has no links, and its last name is the folder's in the source.
	Dir string
	// Notes tell the user of what was left out or could not be checked.
	Notes []string
}

// Fetcher downloads skills into a temporary folder, and asks each source only once for each ref.
// The zero value is ready to use, and must be closed. It is not safe for concurrent use.
type Fetcher struct {
	// Progress, if set, is given a line of text every few seconds while a download lasts.
	Progress func(line string)
	// Interactive lets git and ssh ask the user for a password, or about a host's key.
	Interactive bool

	dir       string
	upstreams map[upstreamKey]upstream
	refs      map[upstreamKey]refs
	written   int64

	// Tests lower these limits. Zero means the usual one.
	maxSize    int64
	maxSilence time.Duration
}

type upstreamKey struct{ url, ref, commit string }

// upstream is a repository at one commit, or a site's index.
type upstream interface {
	// find returns the skills that s chooses.
	find(ctx context.Context, s Source) ([]*candidate, error)
	// download fills in the files of skills that find returned.
	download(ctx context.Context, skills []*candidate) error
}

// Close deletes all that was fetched.
func (f *Fetcher) Close() error {
	dir := f.dir
	f.dir, f.written = "", 0
	return os.RemoveAll(dir)
}

// prepare checks a source, and makes the temporary folder if there is none yet.
func (f *Fetcher) prepare(s Source) (err error) {
	if err = s.check(); err != nil || f.dir != "" {
		return err
	}
	f.upstreams, f.refs = map[upstreamKey]upstream{}, map[upstreamKey]refs{}
	f.dir, err = os.MkdirTemp("", "clawguard-source-")
	return err
}

func (f *Fetcher) newFolder() (string, error) { return os.MkdirTemp(f.dir, "") }

// Fetch returns the skills that the sources choose, in the sources' order, or else none.
// A source from [FromOrigin] gives exactly one. Skills of one commit are downloaded together.
func (f *Fetcher) Fetch(ctx context.Context, sources ...Source) ([]Skill, error) {
	chosen := make([][]*candidate, len(sources))
	var upstreams []upstream
	wanted := map[upstream][]*candidate{}
	for i, s := range sources {
		if err := f.prepare(s); err != nil {
			return nil, err
		}
		from, err := f.open(ctx, &s)
		if err != nil {
			return nil, err
		}
		found, err := from.find(ctx, s)
		if err != nil {
			return nil, err
		}
		if wanted[from] == nil {
			upstreams = append(upstreams, from)
		}
		chosen[i], wanted[from] = found, append(wanted[from], found...)
	}
	for _, from := range upstreams {
		if err := from.download(ctx, wanted[from]); err != nil {
			return nil, err
		}
	}
	var skills []Skill
	for i, found := range chosen {
		for _, c := range found {
			if err := f.write(c); err != nil {
				return nil, c.refusal(err)
			}
			skills = append(skills, c.Skill)
		}
		// A skill's own files may give it another name than an index did.
		if _, err := withoutCopies(sources[i], found); err != nil {
			return nil, err
		}
	}
	return skills, nil
}

// open returns the upstream of s. It corrects a ref that a URL left unclear.
func (f *Fetcher) open(ctx context.Context, s *Source) (upstream, error) {
	if known := f.upstreams[upstreamKey{s.URL, s.Ref, s.Commit}]; known != nil {
		return known, nil
	}
	var from upstream
	index, err := f.siteOrGit(ctx, *s, func() (err error) {
		from, err = f.openRepository(ctx, s)
		return err
	})
	if err != nil {
		return nil, err
	} else if index != nil {
		from = index
	}
	f.upstreams[upstreamKey{s.URL, s.Ref, s.Commit}] = from
	return from, nil
}

// siteOrGit returns the index of a site or, for a repository, calls useGit and returns nil.
// A web address that could be either is a site if it has an index of its own. Failing that it is
// a repository, and last a page of the site at its host's root.
func (f *Fetcher) siteOrGit(ctx context.Context, s Source, useGit func() error) (*site, error) {
	if s.namesRepository() || fullCommit.MatchString(s.Commit) {
		return nil, useGit()
	}
	base, err := url.Parse(s.address())
	if err != nil {
		return nil, err
	}
	index, siteErr := f.openSite(ctx, s, *base)
	if base.Path == "" || !errors.Is(siteErr, errNoIndex) {
		return index, siteErr
	}
	var gitErr error
	if s.Commit == "" {
		if gitErr = useGit(); !errors.Is(gitErr, ErrUnreachable) {
			return nil, gitErr
		}
	}
	base.Path = ""
	if index, err = f.openSite(ctx, s, *base); errors.Is(err, errNoIndex) {
		return nil, errors.Join(siteErr, gitErr)
	}
	return index, err
}

// Head returns the commit that the source's ref names now or, for a site, the digest of the skill.
// It downloads no files, except from a site whose index has no digests.
// If Commit is set and the ref is a tag that names another, it returns that one with [ErrTagMoved].
func (f *Fetcher) Head(ctx context.Context, s Source) (head string, err error) {
	if err := f.prepare(s); err != nil {
		return "", err
	}
	index, err := f.siteOrGit(ctx, s, func() (err error) {
		head, err = f.headOfRepository(ctx, s)
		return err
	})
	if index == nil {
		return head, err
	}
	s.Commit, index.source.Commit = "", ""
	found, err := index.find(ctx, s)
	if err != nil {
		return "", err
	} else if len(found) > 1 {
		return "", fmt.Errorf("%s has %d skills, each with its own digest; name one with --skill", s, len(found))
	}
	err = index.download(ctx, slices.DeleteFunc(slices.Clone(found), func(c *candidate) bool { return c.Origin.Commit != "" }))
	return found[0].Origin.Commit, err
}
