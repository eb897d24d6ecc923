package source

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/source/sourcetest"
	"github.com/clawguard/clawguard/manifest"
)

type files = map[string]string

func skill(name string) string { return sourcetest.Skill(name, "Do it.") }

var (
	pdf   = files{"SKILL.md": skill("pdf"), "scripts/run.sh": "#!/bin/sh\n"}
	tools = files{"skills/pdf/SKILL.md": pdf["SKILL.md"], "skills/pdf/scripts/run.sh": pdf["scripts/run.sh"], "skills/pdf-2/SKILL.md": skill("sheets"), "README.md": "Tools."}
)

// newRepo makes tools.git in a folder of its own, and returns its first commit.
func newRepo(t *testing.T, content files) (r *sourcetest.Repository, root, commit string) {
	sourcetest.Setenv(t, sourcetest.Isolated)
	root = t.TempDir()
	r = sourcetest.NewRepository(t, filepath.Join(root, "tools.git"))
	return r, root, r.Commit(content)
}

func newFetcher(t *testing.T) *Fetcher {
	f := &Fetcher{}
	t.Cleanup(func() { assert.NoError(t, f.Close()) })
	return f
}

func parsed(t *testing.T, text string, names ...string) Source {
	s, err := Parse(text)
	require.NoError(t, err)
	s.Skills = append(s.Skills, names...)
	return s
}

func pinned(t *testing.T, origin manifest.Origin) Source {
	s, err := FromOrigin(origin)
	require.NoError(t, err)
	return s
}

func fetchOne(t *testing.T, s Source) Skill {
	t.Helper()
	skills, err := newFetcher(t).Fetch(t.Context(), s)
	require.NoError(t, err)
	require.Len(t, skills, 1)
	return skills[0]
}

func fetchError(t *testing.T, s Source) error {
	t.Helper()
	skills, err := newFetcher(t).Fetch(t.Context(), s)
	require.Error(t, err)
	assert.Empty(t, skills)
	t.Log(err)
	return err
}

// filesIn reads a folder, in which only regular files may lie, and only scripts be executable.
func filesIn(t *testing.T, dir string) files {
	found := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(p string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		info, err := e.Info()
		require.NoError(t, err)
		data, err := os.ReadFile(filepath.Join(dir, p))
		found[p] = string(data)
		assert.True(t, info.Mode().IsRegular(), p)
		assert.Equal(t, strings.HasPrefix(found[p], "#!"), info.Mode()&0o100 != 0, p)
		return err
	}))
	return found
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAPrivateRepositoryIsFetchedWithTheUsersCredentials(t *testing.T) {
	for name, c := range map[string]struct {
		start   func(testing.TB, string) sourcetest.Server
		refusal string
	}{"https": {sourcetest.HTTPS, "it is private"}, "ssh": {sourcetest.SSH, "refused your ssh key"}} {
		t.Run(name, func(t *testing.T) {
			_, root, commit := newRepo(t, tools)
			server := c.start(t, root)
			address := server.URL + "/tools.git"
			sourcetest.Setenv(t, server.Stranger)
			err := fetchError(t, parsed(t, address))
			assert.ErrorIs(t, err, ErrUnreachable)
			assert.ErrorContains(t, err, c.refusal)

			sourcetest.Setenv(t, server.Env)
			got := fetchOne(t, parsed(t, address+"@pdf"))
			assert.Equal(t, manifest.Origin{Source: address, Path: "skills/pdf", Commit: commit}, got.Origin)
			assert.Equal(t, pdf, filesIn(t, got.Dir))
			head, err := newFetcher(t).Head(t.Context(), pinned(t, got.Origin))
			require.NoError(t, err)
			assert.Equal(t, commit, head)
			assert.ErrorContains(t, fetchError(t, parsed(t, server.URL+"/other.git")), "no such repository")
		})
	}
}

func TestATypedTokenIsUsedButNeverKeptOrShown(t *testing.T) {
	_, root, _ := newRepo(t, tools)
	server := sourcetest.HTTPS(t, root)
	with := func(credentials string) Source {
		return parsed(t, strings.Replace(server.URL, "://", "://"+credentials+"@", 1)+"/tools.git@pdf")
	}
	assert.ErrorContains(t, fetchError(t, with("me:"+sourcetest.Token)), "certificate is not trusted")
	sourcetest.Setenv(t, server.Stranger)
	assert.Equal(t, server.URL+"/tools.git", fetchOne(t, with("me:"+sourcetest.Token)).Origin.Source)
	assert.NotContains(t, fetchError(t, with("me:secret")).Error(), "secret")
	assert.NotContains(t, fetchError(t, with("secret")).Error(), "secret")
}

func TestAnUnknownHostKeyIsAnErrorAndNoPrompt(t *testing.T) {
	_, root, _ := newRepo(t, tools)
	server := sourcetest.SSH(t, root)
	sourcetest.Setenv(t, server.Env)
	t.Setenv("GIT_SSH_COMMAND", regexp.MustCompile(`File=[^']+`).ReplaceAllString(os.Getenv("GIT_SSH_COMMAND"), "File="+os.DevNull))
	assert.ErrorContains(t, fetchError(t, parsed(t, server.URL+"/tools.git")), "does not trust its host's key")
}

func TestRefsAndCommits(t *testing.T) {
	r, root, first := newRepo(t, tools)
	r.Git("tag", "-a", "-m", "One", "v1")
	r.Git("branch", "fix/it")
	second := r.Commit(files{"skills/pdf/SKILL.md": skill("pdf")})
	for ref, want := range map[string][2]string{
		"": {"", second}, "main": {"main", second}, "v1": {"v1", first}, "fix/it": {"fix/it", first}, first: {first, first}, first[:8]: {first, first},
	} {
		got := fetchOne(t, parsed(t, r.URL()+"/skills/pdf#"+ref))
		assert.Equal(t, want, [2]string{got.Origin.Ref, got.Origin.Commit}, ref)
		assert.Equal(t, ref == "v1", got.Tag, ref)
		head, err := newFetcher(t).Head(t.Context(), pinned(t, got.Origin))
		require.NoError(t, err)
		assert.Equal(t, want[1], head, ref)
	}
	assert.ErrorContains(t, fetchError(t, parsed(t, r.URL()+"#v2")), `no branch, tag or commit "v2"; after a #, name one of "fix/it", "main", "v1"`)
	assert.ErrorContains(t, fetchError(t, parsed(t, r.URL()+"#abcdef12")), `no branch, tag or commit "abcdef12"`)
	assert.ErrorContains(t, fetchError(t, parsed(t, sourcetest.NewRepository(t, t.TempDir()).URL())), "an empty repository")

	address := serve(t, http.StripPrefix("/acme", sourcetest.Backend(root)).ServeHTTP)
	got := fetchOne(t, parsed(t, address+"/acme/tools/tree/fix/it/skills/pdf"))
	assert.Equal(t, manifest.Origin{Source: address + "/acme/tools.git", Path: "skills/pdf", Ref: "fix/it", Commit: first}, got.Origin)
	assert.Equal(t, second, fetchOne(t, parsed(t, address+"/acme/tools")).Origin.Commit, "with no .git, and no site there")
}

func TestARewrittenTagAndAVanishedCommit(t *testing.T) {
	r, _, first := newRepo(t, tools)
	r.Git("tag", "v1")
	origin := fetchOne(t, parsed(t, r.URL()+"#v1@pdf")).Origin
	r.Git("update-ref", "-d", "refs/heads/main")
	second := r.Commit(files{"skills/pdf/SKILL.md": sourcetest.Skill("pdf", "Do something else.")})
	r.Git("branch", "old", "v1")
	r.Git("tag", "--force", "v1")

	head, err := newFetcher(t).Head(t.Context(), pinned(t, origin))
	assert.ErrorIs(t, err, ErrTagMoved)
	assert.Equal(t, second, head)
	assert.Equal(t, pdf, filesIn(t, fetchOne(t, pinned(t, origin)).Dir), "the pinned commit still restores")

	r.Git("branch", "-D", "old")
	r.Git("gc", "--quiet", "--prune=now")
	assert.ErrorIs(t, fetchError(t, pinned(t, origin)), ErrTagMoved)
	origin.Ref = "main"
	err = fetchError(t, pinned(t, origin))
	assert.ErrorIs(t, err, ErrChanged)
	assert.ErrorContains(t, err, first[:12]+" is gone")
}

func TestOlderServersStillRestoreAnOldCommit(t *testing.T) {
	r, root, first := newRepo(t, tools)
	r.Commit(files{"skills/pdf/SKILL.md": skill("pdf")})
	r.Git("update-server-info")
	firstProtocol := serve(t, func(w http.ResponseWriter, request *http.Request) {
		request.Header.Del("Git-Protocol")
		sourcetest.Backend(root).ServeHTTP(w, request)
	})
	check := func(address string) {
		got := fetchOne(t, pinned(t, manifest.Origin{Source: address + "/tools.git", Path: "skills/pdf", Commit: first}))
		assert.Equal(t, pdf, filesIn(t, got.Dir))
		assert.Len(t, filesIn(t, fetchOne(t, parsed(t, address+"/tools.git@pdf")).Dir), 1)
	}
	check(firstProtocol)
	check(serve(t, http.FileServer(http.Dir(root)).ServeHTTP))
	r.Git("config", "uploadpack.allowFilter", "false")
	check(serve(t, sourcetest.Backend(root).ServeHTTP))
}

func TestAMovedRepositoryIsFollowedOnlyForAPinnedCommit(t *testing.T) {
	_, root, commit := newRepo(t, tools)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if name, rest, _ := strings.Cut(r.URL.RequestURI()[1:], "/"); name != "tools.git" {
			http.Redirect(w, r, "/tools.git/"+rest, http.StatusMovedPermanently)
			return
		}
		sourcetest.Backend(root).ServeHTTP(w, r)
	})
	assert.ErrorContains(t, fetchError(t, parsed(t, address+"/old.git")), `has moved to "`+address+`/tools.git"`)
	old := pinned(t, manifest.Origin{Source: address + "/old.git", Path: "skills/pdf", Commit: commit})
	assert.Equal(t, pdf, filesIn(t, fetchOne(t, old).Dir))
	_, err := newFetcher(t).Head(t.Context(), old)
	assert.ErrorContains(t, err, "has moved")
	assert.Equal(t, "pdf", fetchOne(t, parsed(t, address+"/tools#main@pdf")).Name, "only .git was added")
}

func TestTheBytesAreTheBlobsAndNothingIsRun(t *testing.T) {
	content := files{
		"SKILL.md": skill("pdf"), "dos.txt": "a\r\nb\r\n", "id.txt": "$Id$\n", "big.bin": "version https://git-lfs.github.com/spec/v1\n",
		".gitattributes": "* text eol=crlf ident filter=mark export-ignore\n", "lib": "submodule " + strings.Repeat("1", 40),
	}
	r, root, _ := newRepo(t, content)
	mark, hooks := filepath.Join(root, "ran"), t.TempDir()
	for _, hook := range []string{"reference-transaction", "post-checkout"} {
		require.NoError(t, os.WriteFile(filepath.Join(hooks, hook), []byte("#!/bin/sh\ntouch "+mark+"\n"), 0o700))
	}
	settings := filepath.Join(root, "gitconfig")
	require.NoError(t, os.WriteFile(settings, []byte("[core]\nautocrlf = true\nhooksPath = "+hooks+"\n[filter \"mark\"]\nsmudge = touch "+mark+
		"\n[url \""+r.URL()+"\"]\ninsteadOf = https://127.0.0.1/acme/tools.git\n"), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(root, "elsewhere"))

	got := fetchOne(t, parsed(t, "https://127.0.0.1/acme/tools.git"))
	delete(content, "lib")
	assert.Equal(t, content, filesIn(t, got.Dir))
	assert.Equal(t, "tools", filepath.Base(got.Dir))
	assert.Equal(t, []string{`"lib" is a submodule, and was left out`, `"big.bin" is kept in Git LFS, so only its pointer was fetched`}, got.Notes)
	assert.NoFileExists(t, mark)
}

func TestALocalRepositorysOwnSettingsRunNothing(t *testing.T) {
	whole, root, commit := newRepo(t, tools)
	partial, mark := sourcetest.NewRepository(t, filepath.Join(root, "partial.git")), filepath.Join(root, "ran")
	partial.Git("remote", "add", "origin", whole.URL())
	partial.Git("fetch", "--quiet", "--filter=blob:none", "origin", "main:main")
	partial.Git("config", "remote.origin.uploadpack", "touch "+mark+"; git-upload-pack")
	partial.Git("config", "uploadpack.packObjectsHook", "touch "+mark+";")
	assert.ErrorIs(t, fetchError(t, pinned(t, manifest.Origin{Source: partial.URL(), Path: "skills/pdf", Commit: commit})), ErrUnreachable)
	assert.NoFileExists(t, mark)

	assert.ErrorContains(t, fetchError(t, Source{URL: "ext::touch " + mark}), "cannot be a source")
	assert.ErrorContains(t, fetchError(t, Source{URL: whole.URL(), Ref: "--upload-pack=touch " + mark}), "not the name of a branch")
	assert.NoFileExists(t, mark)
}

func TestLinks(t *testing.T) {
	content := files{"secret": "Not the skill's."}
	refusals := map[string][2]string{
		"up": {"../../secret", "leaves its folder"}, "absolute": {"/secret", "leaves its folder"}, "sibling": {"../good/SKILL.md", "leaves its folder"},
		"broken": {"gone", "not one of its files"}, "loop": {"link", "not one of its files"},
		"top": {".", "not one of its files"}, "shared": {"../good/docs", "leaves its folder"},
	}
	for name, c := range refusals {
		content["skills/"+name+"/SKILL.md"], content["skills/"+name+"/link"] = skill(name), "-> "+c[0]
	}
	content["skills/good/SKILL.md"], content["skills/good/docs/main.md"], content["skills/good/docs/again.md"] = "-> docs/main.md", skill("good"), "-> ../SKILL.md"
	content["skills/good/references"] = "-> docs/"
	r, _, _ := newRepo(t, content)
	f := newFetcher(t)
	for name, c := range refusals {
		_, err := f.Fetch(t.Context(), parsed(t, r.URL(), "good", name))
		assert.ErrorContains(t, err, c[1], name)
	}
	got := fetchOne(t, parsed(t, r.URL(), "good"))
	assert.Equal(t, files{"SKILL.md": skill("good"), "docs/main.md": skill("good"), "docs/again.md": skill("good"),
		"references/main.md": skill("good"), "references/again.md": skill("good")}, filesIn(t, got.Dir))
}

func TestWhichSkillsARepositoryOffers(t *testing.T) {
	r, _, commit := newRepo(t, files{
		"top/SKILL.md": "No frontmatter.\nname: no\n", "skills/a/SKILL.md": skill("a"), "skills/a/inner/SKILL.md": skill("inner"),
		"skills/.curated/x/b/skill.md": "\ufeff---\r\nname: 'Big B' # comment\r\ndescription: not: YAML\r\n---\r\n",
		".claude/skills/a/SKILL.md":    skill("a"), ".claude/skills/a/inner/SKILL.md": skill("inner"), ".agents/skills/c/SKILL.md": skill("c"),
		".claude-plugin/marketplace.json": `{"metadata": {"pluginRoot": "./plugins"}, "plugins": [{"source": {"repo": "a/b"}}, {"source": "p", "skills": ["./more/e"]}]}`,
		"plugins/p/skills/d/SKILL.md":     skill("d"), "plugins/p/more/e/SKILL.md": skill("e"), "node_modules/n/SKILL.md": skill("n"),
		"skills/\x1b[2J/g/SKILL.md": skill("g"),
		"tests/data/a/SKILL.md":     sourcetest.Skill("a", "A fixture."), "tests/data/f/SKILL.md": skill("f"),
		"tests/twins/one/SKILL.md": sourcetest.Skill("one", "First."), "tests/twins/two/SKILL.md": sourcetest.Skill("one", "Second."),
	})
	f := newFetcher(t)
	offered := func(sources ...Source) string {
		skills, err := f.Fetch(t.Context(), sources...)
		if err != nil {
			return strings.TrimPrefix(err.Error(), r.URL()+" ")
		}
		var found []string
		for _, s := range skills {
			found = append(found, s.Name+"="+s.Origin.Path)
		}
		return strings.Join(found, " ")
	}
	in := func(dir string, names ...string) string { return offered(parsed(t, r.URL()+"/"+dir, names...)) }
	assert.Equal(t, "e=plugins/p/more/e d=plugins/p/skills/d a=skills/a top=top c=.agents/skills/c b=skills/.curated/x/b", in(""))
	assert.Equal(t, "a=skills/a b=skills/.curated/x/b f=tests/data/f", in("", "A", "big b", "f", "a"))
	assert.Equal(t, "a=tests/data/a f=tests/data/f", in("tests/data"))
	assert.Equal(t, "inner=skills/a/inner", in("skills/a", "inner"))
	assert.Equal(t, `has no skill "n"; choose with --skill from "a", "b", "c", "d", "e", "top"`, in("", "n"))
	const twins = `has two skills named "one"; choose one by its path, with --skill "./twins/one" or --skill "./twins/two"`
	assert.Equal(t, twins, in("tests", "one"))
	assert.Equal(t, twins, in("tests"))
	assert.Equal(t, "one=tests/twins/one", in("tests", "./twins/one"))
	assert.Contains(t, in("old/f"), `has no skill at "old/f"; if it has moved, add it again from one of "tests/data/f", `)

	at := func(dir string) Source { return pinned(t, manifest.Origin{Source: r.URL(), Path: dir, Commit: commit}) }
	assert.Equal(t, "one=tests/twins/two a=skills/a", offered(at("tests/twins/two"), at("skills/a")))
	assert.Contains(t, offered(at("skills")), `has no skill at "skills"`, "an origin's folder is not searched")
	r.Commit(files{"README.md": "Nothing."})
	assert.ErrorContains(t, fetchError(t, parsed(t, r.URL())), "has no skill; check the address")
}

func TestOnlyTheChosenSkillCountsAgainstTheLimit(t *testing.T) {
	noise := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	r, _, _ := newRepo(t, files{"skills/pdf/SKILL.md": skill("pdf"), "skills/huge/SKILL.md": skill("huge"), "skills/huge/data": string(noise),
		"skills/zeros/SKILL.md": skill("zeros"), "skills/zeros/data": string(make([]byte, 2<<20))})
	for name, fits := range map[string]bool{"pdf": true, "huge": false, "zeros": false} {
		f := newFetcher(t)
		f.maxSize = 1 << 20
		if _, err := f.Fetch(t.Context(), parsed(t, r.URL(), name)); fits {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, "the limit of 1 MiB", name)
		}
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	newRepo(t, tools)
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, text := range []string{address + "/tools.git", address} {
		f := newFetcher(t)
		f.maxSilence = time.Millisecond
		_, err := f.Fetch(t.Context(), parsed(t, text))
		assert.ErrorIs(t, err, ErrUnreachable)
		assert.ErrorContains(t, err, "it sent nothing for 1ms")
	}
}

func TestALongDownloadReportsProgressAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var lines []string
		f := &Fetcher{Progress: func(line string) {
			lines = append(lines, line)
			cancel()
		}}
		wait := func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}
		assert.ErrorIs(t, f.watch(ctx, Source{URL: hub}, func() int64 { return 3 << 20 }, wait), context.Canceled)
		assert.Equal(t, []string{"Fetching " + hub + ": 3.0 MiB"}, lines)

		var dripped counter
		assert.ErrorContains(t, new(Fetcher).watch(t.Context(), Source{URL: hub}, func() int64 { return dripped.Add(1) }, wait), "longer than the limit of 10m")
	})
}

func TestWithoutGitTheErrorSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, fetchError(t, parsed(t, "file:///tools.git")), "install git")
}
