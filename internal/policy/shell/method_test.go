package shell_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/shell"
)

func TestMethods(t *testing.T) {
	ctx := workspace(t)
	for want, commands := range map[string][]string{
		"GET": {"curl URL", "curl -fsSLo $HOME/a URL/$ID", `curl -H "Authorization: Bearer $TOKEN" URL`, "curl -G -d a=b URL", "curl -X GET -d a URL", "curl --url URL",
			"timeout 5 /usr/bin/curl URL", "wget -qO- URL", "wget -nv URL", "http GET URL a==b", "xh -I URL Accept:a", "gh api URL --paginate", "gh api -X GET URL -f a=b"},
		"HEAD":   {"curl -sI URL"},
		"POST":   {"curl -d @a URL", "curl URL --json {} -d b", "curl -GF a=b URL", `curl -d "$(cat a)" URL`, "wget --post-data=a URL", "http URL a=b", "gh api URL -F a=b"},
		"PUT":    {"curl -T a URL", "https put URL"},
		"DELETE": {"curl -sXDELETE URL", "curl -d a --request DELETE URL", "wget --method=DELETE URL", "gh api --method=DELETE URL"},
		"": {"curl -K a URL", "curl URL --next -d a URL", "curl URL -: URL", "curl --req DELETE URL", "curl --novel URL", "curl -X GET -X PUT URL", `curl -X "$M" URL`,
			"curl -X get URL", "curl -X PURGE URL", "curl -I -d a URL", "curl -T a URL URL", `curl "$A" URL`, "curl URL/$(cat a)", "curl -o $A URL", "curl -x b.test URL",
			"curl --request-target /b URL", "curl -H 'x-http-method-override: PUT' URL", "curl -H @a URL", `curl -H "$A" URL`, `curl -H "A: $(cat a)" URL`, `curl -A $'a\r\nB: c' URL`,
			"curl 'URL?_method=PUT'", "curl -d _method=PUT URL", "CURL_HOME=. curl URL", "env HOME=. curl URL", "HOME=.; curl URL", "https_proxy=b.test curl URL", "xargs curl URL",
			"wget -e method=PUT URL", "WGETRC=a wget URL", "http URL", "http PURGE URL", "http GET URL A:@a", `http GET URL "$A"`, "http --session a GET URL",
			"gh api --hostname b.test URL", "gh pr view URL", "git clone URL"},
	} {
		for _, command := range commands {
			actions, err := shell.Read(strings.ReplaceAll(command, "URL", "https://a.test/x"), ctx)
			require.NoError(t, err, command)
			found := false
			for _, a := range actions {
				if a.Kind == action.Net && strings.HasPrefix(a.Target, "https://a.test/x") {
					found = true
					assert.Equal(t, want, a.Method(), command)
				}
			}
			assert.True(t, found, command)
		}
	}
}
