package hosts

// Protected is what the built-in protections keep of a host from every agent. Its paths are patterns.
type Protected struct {
	// Settings name the hook, and may be neither read nor written. Switches can turn it off too, and may be read.
	Settings, Switches []string
	// Preferences are the settings among the Switches that ordinary work changes.
	Preferences []Preferences
	// InGit are the settings that a project shares through git, as paths from its top.
	InGit []string
	// Credentials hold secrets, and RunLater hold what the host runs or obeys later.
	Credentials, RunLater []string
	Variables             []Variable
	// Programs are its names, on the PATH and as a package.
	Programs []string
	Commands []Command
}

// Preferences are settings that neither turn the hook off nor name a program. File is a JSON
// file's path from the top of the workspace, and Keys is a regular expression for their keys.
type Preferences struct{ File, Keys string }

// Variable moves what a host keeps at Usual, in the user's home, to the variable's value with Within added.
type Variable struct{ Name, Usual, Within string }

// Command is a command of a host's that turns the guard off, or installs code in the host.
type Command struct {
	// Words are its subcommands in order, each with | between its spellings.
	Words string
	// With must match the arguments after those, and Unless must not. They see a space on
	// both sides of each argument, and a NUL for what is known only at run time.
	With, Unless string
	// Exports, if set, are variables. The line must give the program one of them.
	Exports []string
	// Writes is the protected folder in which it installs code. Without one, it turns the guard off.
	Writes string
}

// OwnersWords matches a message that the guard obeys, and would take for the owner's.
const OwnersWords = `[ =]\W?(guard\s+release|(claw)?guard\s+allow\s+\W?\d\w{3})\b`
