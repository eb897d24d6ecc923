package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/manifest"
)

// repository is a temporary bare repository that fetches from a source.
type repository struct {
	fetcher *Fetcher
	source  Source
	dir     string
	// hasBlobs says that the server has sent every file's contents already.
	hasBlobs bool
}

func (f *Fetcher) newRepository(ctx context.Context, s Source) (*repository, error) {
	r := &repository{fetcher: f, source: s}
	return r, r.reset(ctx)
}

// reset starts again in an empty repository.
func (r *repository) reset(ctx context.Context) (err error) {
	if r.dir, err = r.fetcher.newFolder(); err != nil {
		return err
	}
	_, err = r.read(ctx, "", maxListingSize, "init", "--quiet", "--bare", "--template=", "--object-format=sha1")
	return err
}

// openRepository fetches one commit and the names of its files, but none of their contents.
func (f *Fetcher) openRepository(ctx context.Context, s *Source) (*tree, error) {
	r, err := f.newRepository(ctx, *s)
	if err != nil {
		return nil, err
	}
	revision, err := r.fetchCommit(ctx)
	if err != nil {
		return nil, err
	}
	*s = r.source
	out, err := r.read(ctx, "", maxListingSize, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	commit := strings.TrimSpace(string(out))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil || commit != cmp.Or(s.Commit, commit) {
		return nil, r.missing(ctx)
	}
	t := &tree{repository: r, origin: manifest.Origin{Source: s.URL, Ref: s.Ref, Commit: commit}}
	switch revision {
	case fetchHead:
		fetched, err := os.ReadFile(filepath.Join(r.dir, fetchHead))
		if err != nil {
			return nil, err
		}
		t.tag = strings.Contains(string(fetched), "\ttag '")
	case s.Ref:
		t.origin.Ref = commit // in full, and so there is no branch to follow
	}
	return t, t.list(ctx)
}

const fetchHead = "FETCH_HEAD"

// fetchCommit fetches what the source asks for, and returns a name for it.
func (r *repository) fetchCommit(ctx context.Context) (revision string, err error) {
	want := cmp.Or(r.source.Commit, r.source.Ref, "HEAD")
	said, err := r.fetch(ctx, "", "--depth=1", "--filter=blob:none", "--", remote, want)
	r.hasBlobs = strings.Contains(said, "filtering not recognized")
	switch {
	case err == nil:
		return fetchHead, nil
	case errors.Is(err, errOnlyRefs) && fullCommit.MatchString(want), errors.Is(err, errNoSuchRef) && shortCommit.MatchString(want):
		return want, r.fetchHistory(ctx)
	case errors.Is(err, errOnlyRefs):
		return fetchHead, r.fetchWhole(ctx, want)
	case !errors.Is(err, errNoSuchRef):
		return "", err
	case r.source.refInPath && r.lengthenRef(ctx):
		return r.fetchCommit(ctx)
	}
	return "", r.missing(ctx)
}

// fetchBlobs fetches the files whose ids are given, one on a line.
func (r *repository) fetchBlobs(ctx context.Context, commit, ids string) error {
	if r.hasBlobs {
		return nil
	}
	_, err := r.fetch(ctx, ids, "--no-write-fetch-head", "--filter=blob:none", "--stdin", "--", remote)
	if !errors.Is(err, errOnlyRefs) && !errors.Is(err, errNoSuchRef) {
		return err
	}
	if r.fetchWhole(ctx, commit, "--depth=1") == nil {
		return nil
	}
	return r.fetchHistory(ctx)
}

// fetchWhole is for a server that cannot send only a part of a commit.
func (r *repository) fetchWhole(ctx context.Context, want string, options ...string) error {
	if err := r.reset(ctx); err != nil {
		return err
	}
	r.hasBlobs = true
	_, err := r.fetch(ctx, "", append(options, remote, want)...)
	return err
}

// fetchHistory is for a commit that the server cannot be asked for by its id.
func (r *repository) fetchHistory(ctx context.Context) error {
	return r.fetchWhole(ctx, "refs/heads/*:refs/remotes/source/*", "--tags")
}

// refs maps the full names of refs to their commits.
type refs map[string]string

func (r *repository) refs(ctx context.Context) (refs, error) {
	out, _, err := r.ask(ctx, "", "ls-remote", "--", remote, "HEAD", "refs/heads/*", "refs/tags/*", cmp.Or(r.source.Ref, "HEAD"))
	all := refs{}
	for line := range strings.Lines(string(out)) {
		// An annotated tag is followed by its commit, under the same name and ^{}.
		if id, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); fullCommit.MatchString(id) {
			all[strings.TrimSuffix(name, "^{}")] = id
		}
	}
	return all, err
}

// resolve finds a short name in the order that git does.
func (all refs) resolve(ref string) (commit string, tag bool) {
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/"} {
		if name := prefix + cmp.Or(ref, "HEAD"); all[name] != "" {
			return all[name], strings.HasPrefix(name, "refs/tags/")
		}
	}
	return "", false
}

// lengthenRef moves names from the start of the source's path to the end of its ref, until the ref exists.
func (r *repository) lengthenRef(ctx context.Context) bool {
	all, _ := r.refs(ctx) // with no answer, the ref stays missing
	s := r.source
	for s.refInPath = false; s.Path != ""; {
		var name string
		name, s.Path, _ = strings.Cut(s.Path, "/")
		s.Ref += "/" + name
		if commit, _ := all.resolve(s.Ref); commit != "" && s.checkParts() == nil {
			r.source = s
			return true
		}
	}
	return false
}

// missing explains why the source's commit or ref could not be had.
func (r *repository) missing(ctx context.Context) error {
	all, err := r.refs(ctx)
	if err != nil {
		return err
	}
	s := r.source
	now, tag := all.resolve(s.Ref)
	const advice = "ask its owner why, or add the skill again to review what is there now"
	switch {
	case s.Commit == "":
		return all.lacks(s)
	case tag && now != s.Commit:
		return fmt.Errorf("%s %w: it %w, %s, which names %.12s, and the pinned commit %.12s is gone; %s", s.URL, ErrChanged, ErrTagMoved, s.Ref, now, s.Commit, advice)
	}
	return fmt.Errorf("%s %w: the pinned commit %.12s is gone, as after a forced push; %s", s, ErrChanged, s.Commit, advice)
}

func (all refs) lacks(s Source) error {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if parts := strings.SplitN(name, "/", 3); len(parts) == 3 {
			names = append(names, parts[2])
		}
	}
	switch {
	case names == nil:
		return fmt.Errorf("%s is an empty repository; check the address", s.URL)
	case s.Ref == "":
		return fmt.Errorf("%s has no default branch; after a #, name one of %s", s.URL, listOf(names))
	}
	return fmt.Errorf("%s has no branch, tag or commit %q; after a #, name one of %s", s.URL, s.Ref, listOf(names))
}

func (f *Fetcher) headOfRepository(ctx context.Context, s Source) (string, error) {
	if fullCommit.MatchString(s.Ref) {
		return s.Ref, nil
	}
	key := upstreamKey{url: s.URL, ref: s.Ref}
	if f.refs[key] == nil {
		r, err := f.newRepository(ctx, Source{URL: s.URL, Ref: s.Ref, credentials: s.credentials})
		if err != nil {
			return "", err
		}
		all, err := r.refs(ctx)
		if err != nil {
			return "", err
		}
		f.refs[key] = all
	}
	commit, tag := f.refs[key].resolve(s.Ref)
	switch {
	case commit == "":
		return "", f.refs[key].lacks(s)
	case tag && commit != cmp.Or(s.Commit, commit):
		return commit, fmt.Errorf("%s %w: %s named %.12s, and now names %.12s; ask its owner why, or add the skill again to review what is there now",
			s.URL, ErrTagMoved, s.Ref, s.Commit, commit)
	}
	return commit, nil
}
