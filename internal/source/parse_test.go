package source

import (
	"maps"
	"math/rand/v2"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/manifest"
)

// The addresses in this file are only parsed.

const hub = "https://github.com/acme/tools.git"

// spelt gives each spelling's URL, path, ref and skill.
var spelt = map[string][4]string{
	"acme/tools":                                                        {hub},
	" acme/tools.git/ ":                                                 {hub},
	"acme/tools/skills/pdf":                                             {hub, "skills/pdf"},
	"acme/tools/a":                                                      {hub, "a"},
	"acme/tools/skills/pdf/SKILL.md":                                    {hub, "skills/pdf"},
	"acme/tools/packages/@acme":                                         {hub, "packages/@acme"},
	"acme/tools@pdf":                                                    {hub, "", "", "pdf"},
	"acme/tools/skills@pdf":                                             {hub, "skills", "", "pdf"},
	"acme/tools#v1.2":                                                   {hub, "", "v1.2"},
	"acme/tools#pdf%401.2":                                              {hub, "", "pdf@1.2"},
	"acme/tools/skills#fix/it@pdf":                                      {hub, "skills", "fix/it", "pdf"},
	"github:acme/tools#main":                                            {hub, "", "main"},
	"github.com/acme/tools":                                             {hub},
	"https://www.GitHub.com/acme/tools/":                                {hub},
	"https://github.com/acme/tools?tab=x":                               {hub},
	"https://u:secret@github.com/acme/tools":                            {hub},
	"git+https://github.com/acme/tools.git":                             {hub},
	"https://github.com/acme/tools/tree/v1":                             {hub, "", "v1"},
	"https://github.com/acme/tools/tree/main/my%20skills/pdf":           {hub, "my skills/pdf", "main"},
	"https://github.com/acme/tools/blob/main/skills/pdf/SKILL.md#L3":    {hub, "skills/pdf", "main"},
	"https://github.com/acme/tools/blob/main/SKILL.md":                  {hub, "", "main"},
	"gitlab:group/sub/tools@pdf":                                        {"https://gitlab.com/group/sub/tools.git", "", "", "pdf"},
	"https://gitlab.com/group/tools.git/skills":                         {"https://gitlab.com/group/tools.git", "skills"},
	"https://git.example/g/sub/tools/-/tree/v1/pdf?ref_type=tags":       {"https://git.example/g/sub/tools.git", "pdf", "v1"},
	"https://git.example/acme/tools/src/branch/main/pdf":                {"https://git.example/acme/tools.git", "pdf", "main"},
	"https://bitbucket.org/acme/tools/src/main/pdf/":                    {"https://bitbucket.org/acme/tools.git", "pdf", "main"},
	"https://git.example:8443/tools.git/skills/pdf#v1":                  {"https://git.example:8443/tools.git", "skills/pdf", "v1"},
	"https://me@dev.azure.com/o/My%20Work/_git/r?path=/p&version=GBa/b": {"https://dev.azure.com/o/My%20Work/_git/r", "p", "a/b"},
	"git@github.com:acme/tools.git#v1@pdf":                              {"git@github.com:acme/tools.git", "", "v1", "pdf"},
	"git@ssh.dev.azure.com:v3/o/p/r":                                    {"git@ssh.dev.azure.com:v3/o/p/r"},
	"work:acme/tools.git@pdf":                                           {"work:acme/tools.git", "", "", "pdf"},
	"ssh://git@[::1]:2222/~me/tools.git/pdf":                            {"ssh://git@[::1]:2222/~me/tools.git", "pdf"},
	"file:///srv/my tools#main":                                         {"file:///srv/my%20tools", "", "main"},
	"http://127.0.0.1:8080/tools.git":                                   {"http://127.0.0.1:8080/tools.git"},
	"https://Docs.example/?key=secret":                                  {"https://docs.example"},
	"docs.example/guide":                                                {"https://docs.example/guide"},
	"https://docs.example/.well-known/agent-skills/index.json":          {"https://docs.example"},
	"https://docs.example/v2/.well-known/skills/pdf/SKILL.md":           {"https://docs.example/v2", "", "", "pdf"},
}

func TestEverySpellingIsRead(t *testing.T) {
	for text, want := range spelt {
		s, err := Parse(text)
		if assert.NoError(t, err, text) {
			assert.Equal(t, want, [4]string{s.URL, s.Path, s.Ref, strings.Join(s.Skills, ",")}, text)
		}
	}
}

func TestNamesAndFoldersAreNotSources(t *testing.T) {
	for _, text := range []string{"", "pdf", "pdf@2", "pdf.skills.clawhub.eth@0xabc", ".", "./a/b", "../a", "/srv/a.git", "~/a", `C:\a`, "C:/a", `\\host\share`} {
		_, err := Parse(text)
		assert.ErrorIs(t, err, ErrNotSource, text)
	}
}

var refused = []string{
	"ext::sh -c id", "ext::a/b.git", "fd::3", "helper::https://git.example/a.git", "helper://git.example/a.git", "git://git.example/a.git",
	"http://git.example/a.git", "http://127.0.0.1.example/a.git", "ftp://git.example/a.git", "npm:left-pad", "--upload-pack=id:a.git",
	"-oProxyCommand=id:a.git", "git@-host:a.git", "git@host:-a.git", "git@host:a;id.git", "ssh://-oProxyCommand=id/a.git", "ssh://-u@host/a.git",
	"ssh://%2doX@host/a.git", "ssh://a$(id)@host/a.git", "ssh://git:secret@host/a.git", "ssh://host/a'b.git", "ssh://host", "file://host/share/a.git",
	"file:////host/share", "file://a.git", "https://git.example/a%0ahost=b.git", "https://u:secret@git.example:port/a.git", "https:///a.git",
	"https://github.com/acme", "acme/tools/../../x", "acme/tools#--upload-pack=id", "acme/tools#a:b", "acme/tools#+a", "acme/tools#a*", "acme/to\x1bols",
	"acme/tools/\u202efdp", "acme/" + strings.Repeat("a", 2000),
}

func TestWhatCouldRunAProgramOrBeTamperedWithIsRefused(t *testing.T) {
	for _, text := range refused {
		_, err := Parse(text)
		if assert.Error(t, err, text) {
			assert.NotErrorIs(t, err, ErrNotSource, text)
			assert.NotContains(t, err.Error(), "secret")
			assert.NotContains(t, err.Error(), "\x1b")
		}
		_, err = FromOrigin(manifest.Origin{Source: text})
		assert.Error(t, err, text)
	}
}

func TestAnOriginIsCheckedInEveryField(t *testing.T) {
	commit := strings.Repeat("a", 40)
	s, err := FromOrigin(manifest.Origin{Source: hub, Path: "skills/pdf", Ref: "v1", Commit: commit})
	require.NoError(t, err)
	assert.Equal(t, Source{URL: hub, Path: "skills/pdf", Ref: "v1", Commit: commit, exact: true}, s)
	for _, origin := range []manifest.Origin{
		{}, {Source: "../a"}, {Source: "/srv/a.git"}, {Source: "https://u:secret@git.example/a.git"}, {Source: hub + "#main"},
		{Source: hub, Path: "../a"}, {Source: hub, Path: "/a"}, {Source: hub, Path: `a\b`}, {Source: hub, Ref: "--all"}, {Source: hub, Ref: "a\nb"},
		{Source: hub, Commit: "main"}, {Source: hub, Commit: "--all"}, {Source: hub, Commit: commit[:12]}, {Source: hub, Commit: digestOf(nil)},
	} {
		_, err := FromOrigin(origin)
		if assert.Error(t, err, origin) {
			assert.NotContains(t, err.Error(), "secret")
		}
	}
}

// checkAccepted holds whatever Parse accepts to what the rest of the package relies on.
func checkAccepted(t *testing.T, text string) bool {
	s, err := Parse(text)
	if err != nil {
		return false
	}
	again, err := FromOrigin(manifest.Origin{Source: s.URL, Path: s.Path, Ref: s.Ref})
	require.NoError(t, err, "%q", text)
	require.Equal(t, s.URL, again.URL, "%q", text)
	require.Regexp(t, `^((https?|ssh)://[\w\[]|file:///[^/]|(\w[\w.-]*@)?\w[\w.-]*:[\w/~][^:]*$)`, s.URL, "%q", text)
	if u, err := url.Parse(s.URL); err == nil && strings.HasPrefix(s.URL, "http") && u.Host != "" {
		require.Nil(t, u.User, "%q", text)
		require.True(t, u.Scheme == "https" || isLoopback(u), "%q", text)
	}
	require.NotContains(t, "/"+s.Path+"/", "/../", "%q", text)
	require.NotRegexp(t, `^[-+]|[:*\s]`, s.Ref, "%q", text)
	return true
}

func TestWhatIsAcceptedIsSafeAndCanBeStored(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`/ // : :: @ # ? - . .. .git %2f %0a %40 %23 %25 % \ ' $ [ ] /tree/ /-/ /_git/ /SKILL.md /.well-known/skills a é`)
	accepted := 0
	for _, text := range append(slices.Sorted(maps.Keys(spelt)), refused...) {
		for range 150 {
			changed := text
			for range 1 + random.IntN(3) {
				at := random.IntN(len(changed) + 1)
				changed = changed[:at] + pieces[random.IntN(len(pieces))] + changed[min(len(changed), at+random.IntN(3)):]
			}
			if checkAccepted(t, changed) {
				accepted++
			}
		}
	}
	assert.Greater(t, accepted, 1000)
}

func FuzzParse(f *testing.F) {
	for text := range spelt {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkAccepted(t, text) })
}

func TestRefsAreJudgedAsGitJudgesThem(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	for _, ref := range strings.Fields(`main v1.2 a/b a@1 é a+b a-b .a a. a..b a/.b a.lock a.lock/b a/ /a a//b a@{1} a~1 a^ a:b a? a* a[ a\b`) {
		valid := exec.CommandContext(t.Context(), "git", "check-ref-format", "refs/heads/"+ref).Run() == nil
		assert.Equal(t, valid, Source{Ref: ref}.checkParts() == nil, ref)
	}
}
