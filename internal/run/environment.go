package run

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"github.com/clawguard/clawguard/internal/hook"
)

// debugVariable is read by Go's libraries before any code of ours runs. It can make them print each header that they send.
const debugVariable = "GODEBUG"

// takeEnvironment returns the variables that the agent's shell has given this process, which are
// the command's. It leaves the process with only the user's own.
func takeEnvironment(ticket *hook.Ticket) (env, set []string, err error) {
	if value := os.Getenv(debugVariable); value != "" {
		if err := errors.Join(os.Unsetenv(debugVariable), os.Setenv(hook.MovedPrefix+debugVariable, value)); err != nil {
			return nil, nil, err
		}
		return nil, nil, restart()
	}
	given := os.Environ()
	env = given
	if value, moved := os.LookupEnv(hook.MovedPrefix + debugVariable); moved {
		env = append(env, debugVariable+"="+value)
	}
	for _, name := range ticket.Exported {
		for _, entry := range env {
			if strings.HasPrefix(entry, name+"=") {
				set = append(set, entry)
			}
		}
	}
	for _, name := range ticket.Moved {
		if value, moved := os.LookupEnv(hook.MovedPrefix + name); moved {
			set = append(set, name+"="+value)
		}
	}
	os.Clearenv()
	for _, entry := range ticket.UsersEnvironment(given) {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return env, set, err
}

// restart replaces this process with a new start of itself, and returns only if it cannot.
func restart() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(self, os.Args, os.Environ())
}
