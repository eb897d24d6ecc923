package browser

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLauncher(t *testing.T) {
	for _, c := range []struct{ system, variable, want string }{
		{"linux", "", "there is no display"},
		{"linux", "DISPLAY", "[xdg-open]"},
		{"linux", "WAYLAND_DISPLAY", "[xdg-open]"},
		{"linux", "BROWSER", "[its value]"},
		{"darwin", "", "[open]"},
		{"darwin", "SSH_CONNECTION", "an ssh session"},
		{"windows", "", "[rundll32 "},
	} {
		env := map[string]string{c.variable: "its value"}
		assert.Contains(t, fmt.Sprint(launcher(c.system, func(name string) string { return env[name] })), c.want, c)
	}
}
