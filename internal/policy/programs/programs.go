// Package programs is all that ClawGuard knows of well-known programs. It is plain data,
// and costs nothing until it is asked.
//
// [Lookup] returns a program's row in the table, which says how to read its arguments.
// A fact that is only true or false is a [Set] in facts.go, so a new one is one line.
// [LanguageOf] says what an interpreter runs, and [OptionsOf] reads a command's options.
package programs

import (
	"strings"
	"sync"
)

// Program is a row of the table: programs whose arguments are read alike.
type Program struct {
	// Names starts with the usual one. A subcommand is named as in git/commit.
	Names    Set
	Operands OperandKind
	// Implied is an effect that holds without any option.
	Implied string
	// Skip counts the operands that come before the files or the command.
	Skip int
	// Exact marks a program that takes no abbreviations of long options.
	Exact bool
	// Filter marks a program that touches no file but those that its operands and the
	// listed options name. Where they name none, it needs no grant of its own.
	Filter bool

	// options holds fields such as
	//
	//	-v|--verbose        a flag, in each of its spellings
	//	-q,-v|--verbose     two flags
	//	-r|--recursive:deep a flag with an effect
	//	-n|--lines=         an option with a value, attached or next
	//	-o|--output=write   the same, with an effect
	//	-i|--in-place?edit  an option whose value, if any, is attached
	options string
	// prints holds the short options under which the program only prints files.
	prints string
	// aliases holds the names of each subcommand that has several.
	aliases []Set

	once   sync.Once
	parsed []Option
}

// OperandKind says what a program's operands are.
type OperandKind uint8

// The kinds of operand.
const (
	Named      OperandKind = iota // files that it only names, or plain text
	Inputs                        // files that it reads
	Outputs                       // files that it writes
	Removed                       // files that it deletes
	Folders                       // folders that it makes
	InOut                         // a file to read, then one to write
	Scripted                      // a script, then files to read
	Searched                      // a pattern, then files and folders to search
	Compared                      // files or folders to compare
	Compressed                    // files that it replaces, unless it writes to standard output
	Copied
	Moved
	Linked
	Synced
	KeyValues // dd
	Tarred
	Zipped
	Unzipped
	FindExpression
	FdPattern
	URLs
	VariableNames
	Wrapped
	ShellScript
	GitCommand
	Subcommand
)

// Option is one spelling of an option.
type Option struct {
	Name string
	// Takes is '=' if it takes a value, and '?' if it takes only an attached one.
	Takes byte
	// Effect is a word that the reader of that kind of program acts on.
	Effect string
	// spellings are all its names, with | between them.
	spellings string
}

var table = sync.OnceValue(func() map[string]*Program {
	byName := make(map[string]*Program, 256)
	for _, rows := range [...][]Program{filePrograms, searchers, downloaders, wrappers, terminalCommands, subcommandPrograms, subcommands, reaching} {
		for i := range rows {
			for name := range rows[i].Names.All() {
				byName[name] = &rows[i]
			}
		}
	}
	return byName
})

// BaseName returns the name by which a program is looked up.
func BaseName(program string) string {
	name := program[strings.LastIndexByte(program, '/')+1:]
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}

// Lookup returns a program's row, whatever its folder and case, or nil.
func Lookup(program string) *Program { return table()[BaseName(program)] }

// LookupSubcommand returns the row of a program's subcommand, or nil.
func LookupSubcommand(program, subcommand string) *Program { return table()[program+"/"+subcommand] }

// Name returns the program's usual name.
func (p *Program) Name() string {
	name, _, _ := strings.Cut(string(p.Names), " ")
	return name
}

// PrintsWith returns the letters of the short options under which a program does no more
// than print files, if it is such a program. Only its usual name counts, with no folder.
func PrintsWith(program string) (letters string, ok bool) {
	if p := Lookup(program); p != nil && p.Name() == program {
		letters = p.prints
	}
	return letters, letters != ""
}

// Options returns every spelling of the options that are listed.
func (p *Program) Options() []Option {
	p.once.Do(func() {
		for field := range strings.FieldsSeq(p.options) {
			var o Option
			if end := strings.IndexAny(field, "=?:"); end >= 0 {
				field, o = field[:end], Option{Takes: field[end], Effect: field[end+1:]}
			}
			for o.spellings = range strings.SplitSeq(field, ",") {
				for o.Name = range strings.SplitSeq(o.spellings, "|") {
					p.parsed = append(p.parsed, o)
				}
			}
		}
	})
	return p.parsed
}

// Short finds an option by its letter.
func (p *Program) Short(letter byte) (Option, bool) {
	for _, o := range p.Options() {
		if len(o.Name) == 2 && o.Name[1] == letter {
			return o, true
		}
	}
	return Option{}, false
}

// Long finds an option by its name, or else by the start of it.
func (p *Program) Long(name string) (found Option, ok bool) {
	for _, o := range p.Options() {
		if o.Name == name {
			return o, true
		}
		if !ok && !p.Exact && strings.HasPrefix(name, "--") && strings.HasPrefix(o.Name, name) {
			found, ok = o, true
		}
	}
	return found, ok
}
