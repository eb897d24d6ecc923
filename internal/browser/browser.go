// Package browser opens a link in the user's web browser.
package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// patience is how long a launcher has to fail. One that is still running is the browser itself.
const patience = time.Second

// launchers are those of the systems that lack xdg-open.
var launchers = map[string][]string{"darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}

// Open runs the program that BROWSER names, or else the system's launcher. The browser outlives this process.
func Open(link string) error {
	words, err := launcher(runtime.GOOS, os.Getenv)
	if err != nil {
		return err
	}
	cmd := exec.Command(words[0], append(words[1:], link)...)
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%s cannot be started (%w)", words[0], err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s failed (%w)", words[0], err)
		}
	case <-time.After(patience):
	}
	return nil
}

func launcher(system string, getenv func(string) string) ([]string, error) {
	switch words, known := launchers[system]; {
	case getenv("BROWSER") != "":
		return []string{getenv("BROWSER")}, nil
	case known && getenv("SSH_CONNECTION") != "":
		return nil, errors.New("this is an ssh session")
	case known:
		return words, nil
	case getenv("DISPLAY") == "" && getenv("WAYLAND_DISPLAY") == "":
		return nil, errors.New("there is no display")
	}
	return []string{"xdg-open"}, nil
}
