package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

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

	answer, err := untilCancelled(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
	if ctx.Err() != nil {
		err = errors.Join(err, term.Restore(fd, state))
	}
	return answer, err
}

// beforeQuestion returns where to print what a person is asked about: with the
// results, unless those are JSON. The caller flushes it.
func (a *app) beforeQuestion() *app {
	a.endWait()
	if a.json {
		view := newPrinter(a.err, a.err)
		view.colour = false
		return &app{printer: view}
	}
	return a
}

// confirm asks in the terminal. Without one, the answer is no.
func (a *app) confirm(ctx context.Context, question string) bool {
	if !isTerminal(os.Stdin) {
		a.notef("%s There is no terminal to ask in, so the answer is no.", question)
		return false
	}
	return slices.Contains([]string{"y", "yes"}, a.ask(ctx, question+" [y/N]"))
}

// ask returns the line that is typed in the terminal, in lower case. It is empty if there is no answer.
func (a *app) ask(ctx context.Context, question string) string {
	a.endWait()
	fmt.Fprintf(a.err, "%s ", visible(question))
	answer, _ := untilCancelled(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	if ctx.Err() != nil {
		fmt.Fprintln(a.err)
		return ""
	}
	return strings.ToLower(strings.TrimSpace(answer))
}
