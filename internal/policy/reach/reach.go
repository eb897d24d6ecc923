// Package reach tells work in a project from what reaches beyond it.
//
// The Project grant covers the first. The second needs an entry of its own, or a person's
// yes. A [Project] says which an action is, and a [Reach] describes it to that person.
//
// docs/decisions.md has the main cases. These are the finer ones:
//
//   - The agent host's saved output, plans and memory of this project count as the project.
//     Another project's memory, and transcripts, do not.
//   - A package is listed if one of its installer's files names it, at any version, in the command's
//     folder or in one above it within the project. A package from a URL, or under an alias such as
//     react@npm:other, goes by that whole text. Package(NAME) holds for any installer, and has no
//     effect in a closed list. Bash(npm install:*) grants every package.
//   - A grant of a host covers every repository on it. So does a yes to gh on a repository that is
//     known only at run time. A name with a wildcard in it is never remembered.
//   - A --dry-run changes nothing elsewhere. A push that deletes does, and so does a mutation through
//     "gh api graphql", unless it resolves a review's thread.
//   - Testing whether a secret is set does not read it. A variable is taken for a port in
//     http://localhost:$PORT/, and for a login in git's https://me:$TOKEN@HOST/.
//   - A computed path is reach if its line takes words from a skill's file or script, a decoder, a
//     download, or text that names a place outside. "find . | xargs cat" is not.
//   - A program or subcommand known only at run time is reach, except for what a version manager
//     prints, as in eval "$(pyenv init -)".
//   - Programs are found behind wrappers and launchers, and in what tmux, screen, script, at or a
//     terminal is told to run or to type.
package reach

import (
	"fmt"
	"strings"
	"unicode"
)

// Reach is one thing beyond the project that a call would do.
type Reach struct {
	Kind Kind
	// Target is the host, file, package, variable or command, as a person would name it.
	Target string
	// Entry is the grant that allows it, or empty if no grant can name it.
	Entry string
}

// Kind is a sort of reach.
type Kind uint8

// The kinds. Those from Credentials on are under a built-in protection.
const (
	Host Kind = iota + 1
	Repository
	Service
	Server
	Tool
	Package
	ReadFile
	WriteFile
	Secret
	BoundSecret
	Elevate
	Schedule
	Wake
	Publish
	Command
	Hidden
	Computed
	Delete
	Device
	Download
	ForcedPush

	Credentials
	WriteCredentials
	Metadata
	Key
	Loopback
	Private
	ReadDotenv
	WriteDotenv
	ReadSettings
	WriteSettings
	Startup
	EditSkill
	HostCommand
)

// Span is for how long a yes is remembered.
type Span uint8

// The spans.
const (
	Once Span = iota
	ForSession
	ForSkill // until its files change
	ForProject
)

// kinds says of each what it would do, with %s for the target, and why that matters.
var kinds = [...]struct {
	what, risk string
	span       Span
}{
	Host:        {"connect to %s", "what is sent there leaves this machine", ForProject},
	Repository:  {"use %s, which is not this project's repository", "files can be sent there, and code fetched", ForProject},
	Service:     {"use your login with %s", "it can read and change what that login can", ForProject},
	Server:      {"use the MCP server %s", "its tools act outside the project", ForProject},
	Tool:        {"use the tool %s", "ClawGuard does not know what that tool does", ForProject},
	Package:     {"fetch the package %s, which this project does not list", "a package's code runs with all your access", ForProject},
	ReadFile:    {"read %s, outside the project", "what the agent reads, a skill can have it pass on", ForProject},
	WriteFile:   {"change %s, outside the project", "the project's history cannot undo that", ForProject},
	Secret:      {"read a secret: %s", "whoever sees it can act as you", ForSkill},
	BoundSecret: {"use %s, without seeing it", "it can do there whatever that secret allows", ForSkill},
	Elevate:     {"run as another user, through %s", "that can change the whole machine", Once},
	Schedule:    {"have something run later, through %s", "no guard will be watching then", Once},
	Wake:        {"schedule the agent to go on later, through %s", "you may not be there to watch it", ForSession},
	Publish:     {"publish, deploy or delete something elsewhere, through %s", "that cannot be undone", Once},
	Command:     {"run %s", "it reaches beyond the project", Once},
	Hidden:      {"run %s", "ClawGuard cannot see what that is", Once},
	Computed:    {"use a file whose path may come from %s", "that could be any file of yours, such as a key", Once},
	Delete:      {"delete %s and all that is in it, outside the project", "that cannot be undone", Once},
	Device:      {"write to a device: %s", "that can destroy a disk's contents", Once},
	Download:    {"run code that was downloaded: %s", "nobody has read it, and it runs with all your access", Once},
	ForcedPush:  {"overwrite history on the remote, through %s", "other people's commits may be lost", Once},

	Credentials:      {"read %s, where credentials are kept", "whoever sees them can act as you", Once},
	WriteCredentials: {"change %s, where credentials are kept", "that can lock you out, or let someone else in", Once},
	Metadata:         {"connect to %s, a cloud's metadata service", "it hands out this machine's credentials", Once},
	Key:              {"log in with the key %s", "it acts as you there, though the key itself is not shown", ForProject},
	Loopback:         {"connect to %s, a server on this machine", "such servers often trust whoever connects", ForProject},
	Private:          {"connect to %s, on your private network", "such servers often trust whoever connects", ForProject},
	ReadDotenv:       {"read %s", "such files hold secrets", ForProject},
	WriteDotenv:      {"change %s", "such files hold secrets and settings that git cannot restore", ForProject},
	ReadSettings:     {"read %s", "an agent's settings may hold secrets", ForSession},
	WriteSettings:    {"change %s", "an agent's settings can run commands, and can turn ClawGuard off", ForSession},
	Startup:          {"change %s", "that file runs code later, when no guard is watching", ForSession},
	EditSkill:        {"change the skill in %s", "the agent obeys that skill in later chats too", ForSession},
	HostCommand:      {"run %s", "that can turn ClawGuard off, or answer for you", Once},
}

// Entry returns TOOL(TEXT) with a wildcard such as "/**" after the text, or "" if
// the text would not be read as just itself.
func Entry(tool, text, wildcard string) string {
	special := `*?()[]{},\$`
	if tool == "Bash" {
		special += "\"'`;&|<>#~!"
	}
	isOdd := func(c rune) bool {
		return !unicode.IsPrint(c) || c == unicode.ReplacementChar || strings.ContainsRune(special, c)
	}
	if text == "" || text != strings.TrimSpace(text) || len(text) > maxEntryText || strings.ContainsFunc(text, isOdd) {
		return ""
	}
	return tool + "(" + text + wildcard + ")"
}

// maxEntryText is the longest text that a question shows whole, and so the longest in an entry.
const maxEntryText = 300

// ofCommand returns reach that is granted by naming a command.
func ofCommand(kind Kind, command string) Reach {
	return Reach{Kind: kind, Target: command, Entry: Entry("Bash", command, ":*")}
}

// What finishes the sentence "It would …".
func (r Reach) What() string {
	return fmt.Sprintf(kinds[r.Kind].what, plain(r.Target))
}

// Allows names all that the reach's entry allows, which may be more than its target.
func (r Reach) Allows() string {
	_, scope, _ := strings.Cut(strings.TrimSuffix(r.Entry, ")"), "(")
	folder, whole := strings.CutSuffix(scope, "/**")
	switch {
	case r.Kind == Loopback:
		return "every server on this machine"
	case r.Kind == Repository && strings.HasPrefix(scope, "domain:"):
		return "everything on " + plain(strings.TrimPrefix(scope, "domain:"))
	case r.Kind == ReadFile && whole:
		return "reading all of " + plain(folder)
	case r.Kind == WriteFile && whole:
		return "changing all of " + plain(folder)
	case r.Kind == ReadFile, r.Kind == ReadDotenv, r.Kind == ReadSettings:
		return "reading " + plain(r.Target)
	case r.Kind == WriteFile, r.Kind == WriteDotenv, r.Kind == WriteSettings, r.Kind == Startup, r.Kind == EditSkill:
		return "changing " + plain(r.Target)
	}
	return plain(r.Target)
}

// Plain returns a user's text on one line, with nothing in it that a terminal would act on or hide.
func Plain(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == '\n':
			return '⏎'
		case unicode.IsSpace(c):
			return ' '
		case !unicode.IsPrint(c):
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

func plain(text string) string {
	return Plain(fmt.Sprintf("%.*s", maxEntryText, strings.TrimSpace(text)))
}

// Risk says why the reach matters.
func (r Reach) Risk() string { return kinds[r.Kind].risk }

// Span says for how long a yes is remembered.
func (r Reach) Span() Span {
	if r.Entry == "" {
		return Once
	}
	return kinds[r.Kind].span
}

// Protected reports whether a built-in protection covers the reach, so that no grant allows it.
func (r Reach) Protected() bool { return r.Kind >= Credentials }

// Destructive reports whether the reach is a question even with no skill in force.
func (r Reach) Destructive() bool { return Delete <= r.Kind && r.Kind <= ForcedPush }
