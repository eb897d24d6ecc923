package hook

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/engine"
	"github.com/clawguard/clawguard/internal/grants"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/skill"
	"github.com/clawguard/clawguard/internal/usage"
	"github.com/clawguard/clawguard/manifest"
	"github.com/clawguard/clawguard/storage"
)

const (
	// RunCommand is the hidden command of clawguard that a confined call is rewritten to.
	RunCommand = "run-granted"

	ticketFormat = 1
	ticketFolder = "tickets"
	// ticketLife is how long a call may wait for its approval.
	ticketLife = 24 * time.Hour
	// maxArgument is well under what Linux takes for one argument, since a host may quote a command again.
	maxArgument = 16 << 10
)

// Ticket holds the terms on which one granted command runs, so that none of them
// is on a command line. It is kept in tickets/ID.json in the home folder, which
// no call may touch. ID is a digest of the file, so the same call in the same
// state is rewritten to the same text, and a host's approval of that holds.
type Ticket struct {
	Format  int    `json:"format"`
	Host    string `json:"host"`
	Session string `json:"session"`
	Source  string `json:"source"`
	// Command is the command's SHA-256. Moved names the variables that the call adds to its environment, under [MovedPrefix].
	Command storage.Hash   `json:"command"`
	Moved   []string       `json:"moved,omitempty"`
	Users   UsersVariables `json:"users,omitzero"`
	// Text is the command, if it is too long to be an argument. The command line then shows its start.
	// It may hold a secret, so the file has it as Sealed, and its key is only on the command line, as ID.KEY.
	Text   string `json:"-"`
	Sealed []byte `json:"sealed,omitempty"`
	// Program says that the ticket is for the programs in the command that it stands before, and not for all of it.
	// Their arguments are known only as they start. Exported names the variables that the command gives them.
	Program  bool     `json:"program,omitzero"`
	Exported []string `json:"exported,omitempty"`
	// Mentioned are the secret variables that the command names, for a hint if it fails without them.
	Mentioned []string `json:"mentioned,omitempty"`
	// Moves says that the host's shell waits for the folder in which the command ends.
	Moves bool `json:"moves,omitzero"`

	Workspace string         `json:"workspace"`
	UserHome  string         `json:"userHome"`
	Aliases   []policy.Alias `json:"aliases,omitempty"`
	// Skills are those whose grants the command gets. Exceptions and Approved are the protections that the owner has lifted.
	Skills     []Bound  `json:"skills"`
	Exceptions []string `json:"exceptions,omitempty"`
	Approved   []string `json:"approved,omitempty"`
	// Offline says that the owner has agreed to go on without checks for revocation.
	Offline bool `json:"offline,omitzero"`
}

// Bound is a skill as the session holds it. Name and Hash are those of a published one.
type Bound struct {
	ID          string                `json:"id"`
	Dir         string                `json:"dir"`
	Name        string                `json:"name,omitempty"`
	Hash        storage.Hash          `json:"manifestHash,omitzero"`
	Plugin      *skill.Loaded         `json:"plugin,omitempty"`
	Editable    bool                  `json:"editable,omitzero"`
	Declaration *manifest.Declaration `json:"declaration"`
	Agreed      *manifest.Declaration `json:"agreed,omitempty"`
	UserBlocks  []string              `json:"userBlocks,omitempty"`
	// NotedAs are the versions under which what it uses is kept.
	NotedAs []grants.Version `json:"notedAs,omitempty"`
}

func ticketID(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// crypt encrypts a text, or decrypts it. Each key is for one text, so it needs no nonce. It does not detect damage.
func crypt(key string, text []byte) []byte {
	sum := sha256.Sum256([]byte(key))
	block, _ := aes.NewCipher(sum[:]) // that size is right
	result := make([]byte, len(text))
	cipher.NewCTR(block, make([]byte, aes.BlockSize)).XORKeyStream(result, text)
	return result
}

// save stores a ticket, and returns its id.
func (t *Ticket) save(home config.Home) (id string, err error) {
	var keySuffix string
	if t.Text != "" {
		key := ticketID([]byte("key of " + t.Text))
		t.Sealed, keySuffix = crypt(key, []byte(t.Text)), "."+key
	}
	text, err := json.Marshal(t, json.Deterministic(true))
	if err != nil {
		return "", err
	} else if err := os.MkdirAll(home.Path(ticketFolder), 0o700); err != nil {
		return "", durable.Explain(err)
	}
	// It is not emptied first, since a like call may be reading the same bytes.
	id = ticketID(text)
	file, err := os.OpenFile(home.Path(ticketFolder, id+".json"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", durable.Explain(err)
	}
	_, err = file.Write(text)
	return id + keySuffix, durable.Explain(errors.Join(err, file.Truncate(int64(len(text))), file.Close()))
}

// OpenTicket returns the ticket with that id, if it was made for this very command.
func OpenTicket(home config.Home, id, command string) (*Ticket, error) {
	id, key, _ := strings.Cut(id, ".")
	path := home.Path(ticketFolder, filepath.Base(id)+".json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing: the call was granted more than a day ago, or on another machine; make the call again", path)
	} else if err != nil {
		return nil, err
	}
	var t Ticket
	err = json.Unmarshal(text, &t)
	if t.Sealed != nil {
		t.Text = string(crypt(key, t.Sealed))
	}
	switch {
	case t.Format > ticketFormat:
		return nil, fmt.Errorf("%s is %w", path, durable.ErrNewerFormat)
	case err != nil || ticketID(text) != id:
		return nil, fmt.Errorf("%s is %w; make the call again", path, durable.ErrDamaged)
	case t.Program, t.Text != "" && command == abridged(t.Text):
	case t.Command != sha256.Sum256([]byte(command)):
		return nil, errors.New("this is not the command that the guard granted; make the call again, as you first wrote it")
	}
	return &t, nil
}

// abridged is what a command line shows of a long command.
func abridged(command string) string {
	return fmt.Sprintf("%.2000s … (%d bytes in all)", command, len(command))
}

// ShellArguments returns those with which bash or sh runs the command, as its line gave it.
func (t *Ticket) ShellArguments(command string) []string {
	if t.Text == "" && !t.Moves {
		return []string{"-c", "--", command}
	}
	// The command comes in parts, each short enough for an argument, and sees no arguments itself.
	script, parts := `eval "set --; `, []string{"bash"}
	for part := range slices.Chunk([]byte(cmp.Or(t.Text, command)), maxArgument) {
		script += fmt.Sprintf("${%d}", len(parts))
		parts = append(parts, string(part))
	}
	if script += `"`; t.Moves {
		script += ` 3>&-; { set +x -- "$?"; } 2>/dev/null; command pwd >&3; exit "$1"`
	}
	return append([]string{"-c", script}, parts...)
}

// CleanTickets deletes those that are too old to be used.
func CleanTickets(home config.Home) (err error) {
	for _, path := range durable.OlderThan(home.Path(ticketFolder), ".json", ticketLife) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// Granted is a ticket's command, under an engine of its own.
type Granted struct {
	engine   *engine.Engine
	resolver *skill.Resolver
	skills   []skill.Resolved
	// loaded are the skills as the resolver checks them. rules are compiled under policy.
	loaded []skill.Loaded
	policy *policy.Policy
	rules  []*policy.Rules
}

// Grant compiles the ticket's skills under the home's policy. The hook has seen that they meet its requirements,
// and has asked the owner about a rule that requires verification.
func (t *Ticket) Grant(home config.Home, log *audit.Log, logger *slog.Logger) (*Granted, []*policy.Rules, error) {
	settings, err := config.Load(config.Options{Home: string(home), Getenv: func(string) string { return "" }})
	if err != nil {
		return nil, nil, err
	}
	g := &Granted{resolver: refresher{settings: settings, start: func() { startRefresh(home, true) }}.resolver()}
	if t.Offline {
		g.resolver = g.resolver.Offline()
	}
	g.engine, err = engine.New(engine.Config{Settings: settings, Resolver: g.resolver, Admitted: true, Verifies: true, Log: log, AgentID: t.Host, Logger: logger,
		Workspace: t.Workspace, UserHome: t.UserHome, Aliases: t.Aliases, Exceptions: t.Exceptions, Approved: t.Approved})
	if err != nil {
		return nil, nil, err
	}
	for _, b := range t.Skills {
		g.loaded = append(g.loaded, skill.Loaded{ID: b.ID, Dir: b.Dir, Name: b.Name, Hash: b.Hash, Plugin: b.Plugin})
		g.skills = append(g.skills, skill.Resolved{Name: b.Name, Hash: b.Hash,
			Skill: policy.Skill{ID: b.ID, Dir: b.Dir, Declaration: b.Declaration, Agreed: b.Agreed, UserBlocks: b.UserBlocks, Published: !b.Hash.IsZero(), Editable: b.Editable}})
		if watcher := g.engine.Watcher(func(bool) usage.Note { return usage.Note{Skills: b.NotedAs} }); watcher != nil {
			s := &g.skills[len(g.skills)-1]
			s.Watched, s.NoteUse = true, watcher.NoteUse
		}
	}
	rules, err := g.compile()
	return g, rules, err
}

// Renew checks the published skills as the hook does, and returns the rules as they now stand.
func (g *Granted) Renew(ctx context.Context) ([]*policy.Rules, error) {
	g.resolver.FollowTeam() // which may have revoked the files of a skill that has no pin
	for i := range g.loaded {
		if err := g.resolver.Resolve(ctx, &g.loaded[i]).Err; err != nil {
			return nil, err
		}
	}
	g.engine.PollPolicy()
	return g.compile()
}

func (g *Granted) compile() ([]*policy.Rules, error) {
	current, err := g.engine.Policy()
	if err != nil || current == g.policy {
		return g.rules, err
	}
	rules := make([]*policy.Rules, len(g.skills))
	for i, s := range g.skills {
		if rules[i], err = current.Compile(s.Skill); err != nil {
			return nil, err
		}
	}
	g.policy, g.rules = current, rules
	return rules, nil
}

// Record records one of the sandbox's refusals.
func (g *Granted) Record(call *policy.Call, refusal policy.Decision) {
	var by *skill.Resolved
	if len(g.skills) == 1 { // of several, none is known to be the cause
		by = &g.skills[0]
	}
	g.engine.RecordUnder(by, call, refusal)
}
