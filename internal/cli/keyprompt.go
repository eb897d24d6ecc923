package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/clawguard/clawguard/internal/wallet"
)

// hiddenPrompt returns nil where no person is there to answer.
func (a *app) hiddenPrompt(ctx context.Context, question string) wallet.Prompt {
	if !isTerminal(os.Stdin) && !isTerminal(os.Stderr) {
		return nil
	}
	return func() (string, error) {
		answer, err := a.readHidden(ctx, question)
		return string(answer), err
	}
}

// newPassphrase asks twice, as a slip of the finger would lose the key.
func (a *app) newPassphrase(ctx context.Context) wallet.Prompt {
	ask := a.hiddenPrompt(ctx, "Choose a passphrase: ")
	if ask == nil {
		return nil
	}
	return func() (string, error) {
		chosen, err := ask()
		if err != nil {
			return "", err
		}
		again, err := a.readHidden(ctx, "Repeat it: ")
		if err == nil && string(again) != chosen {
			err = errors.New("the passphrases differ, so nothing was saved; try again")
		}
		return chosen, err
	}
}

// readHidden reads a line from the terminal without showing it. An interrupt
// leaves the terminal as it was.
func (a *app) readHidden(ctx context.Context, question string) ([]byte, error) {
	terminal := os.Stdin
	if !isTerminal(terminal) {
		var err error
		if terminal, err = os.Open("/dev/tty"); err != nil {
			return nil, errors.New("there is no terminal to ask on; set CLAWGUARD_PASSPHRASE")
		}
		defer terminal.Close()
	}
	fd := int(terminal.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	a.endWait()
	fmt.Fprint(a.err, question)
	defer fmt.Fprintln(a.err)

	var answer []byte
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = term.ReadPassword(fd)
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), term.Restore(fd, state))
	}
}
