package flow

import "strings"

// Verb is what a library function does with its subject, the argument that a
// [Rule] points to.
type Verb uint8

// Verbs that amount to uses.
const (
	Shell      Verb = iota + 1 // gives the subject to a shell
	Template                   // as a tag, gives its template to a shell
	Command                    // runs the subject, a list or a string, through a shell if the option "shell" is set
	Spawn                      // runs the subject with the list that follows, or with the option "args"
	Words                      // runs the subject with the arguments that follow
	ExecList                   // is Words, with a name for the program that is not passed on
	ExecVector                 // is Spawn, with such a name
	Fork                       // is Spawn of the interpreter Gives on the subject
	Request                    // requests the subject, a URL or an object of options, by default with the scheme Gives
	Download                   // is Request, and writes the next argument
	Partial                    // is Forward if arguments follow, and gives the subject
	Connect                    // connects to the subject, a host or a pair of host and port, with the scheme Gives
	Dial                       // connects to a port and host, or to an object of options
	Read                       // reads the subject
	Write                      // writes or removes the subject
	Copy                       // reads the subject and writes the next argument
	Move                       // writes the subject and the next argument
	Open                       // opens the subject in the mode that follows
	Getenv                     // reads the variable that the subject names, with a default next
	Evaluate                   // runs text as code
	Native                     // loads machine code; also said of a module
	Unpickle                   // runs the subject, if that is embedded in the source
	Load                       // imports the module that the subject names
	Getattr                    // takes the attribute of the subject that the next argument names
	Forward                    // calls the subject with the arguments that follow
)

// Verbs that only give a value.
const (
	Make     Verb = iota + Forward + 1 // gives the library object Gives, with the subject as its text
	Same                               // gives the subject
	Join                               // joins the subject and what follows as a path, of the class Gives
	Append                             // is Join, where an absolute path does not start afresh
	Parent                             // gives the folder of the subject
	Sibling                            // gives the next argument in the folder of the subject
	URL                                // resolves the subject against the next argument
	URLJoin                            // resolves the next argument against the subject
	Format                             // fills the braces in the subject
	Glue                               // joins a list with a separator, whichever comes first
	Split                              // splits the subject into words
	Extend                             // adds the next argument to the subject
	Lookup                             // gives an entry of the subject, with a default
	Entries                            // gives the "keys", "values" or pairs of the subject, as Gives says
	Fixed                              // gives the text Gives, of the class Key
	Constant                           // is not a function but the text Gives
	Alias                              // is another name for Gives
	Environ                            // is the table of environment variables, which are its attributes too if Key is "attribute"
	Powerful                           // is a module whose computed attributes may do anything
)

// Receiver is the position of the object that a method is called on.
const Receiver = -1

// Rule describes library functions that behave alike.
type Rule struct {
	// In holds the modules or classes, and Names the members of each, both
	// separated by spaces. An empty In is the global scope, and "*" any receiver.
	In, Names string
	Do        Verb
	// At is the subject's position among the arguments, and Key its keywords.
	At    int
	Key   string
	Gives string
}

// Classes of value that rules may name.
const (
	// Globals is the object whose attributes are the global names.
	Globals = "<globals>"
	// Path is a path object.
	Path = "<path>"
	// Decoded is the result of decoding or unpacking text.
	Decoded = "<decoded>"
	// computed is a computed attribute of a Powerful module.
	computed = "<computed>"
	// setting is the value of an environment variable.
	setting = "<setting>"
	// optional stands in a list before items that may not have been added.
	optional = "<optional>"
)

// Language is the table of a language's libraries.
type Language struct {
	rules map[string]*Rule  // by qualified name
	verbs map[string]uint64 // the set of verbs that each unqualified name may have
}

// NewLanguage indexes rules.
func NewLanguage(rules []Rule) *Language {
	l := &Language{rules: map[string]*Rule{}, verbs: map[string]uint64{}}
	for i, r := range rules {
		for in := range strings.SplitSeq(r.In, " ") {
			for name := range strings.FieldsSeq(r.Names) {
				l.rules[strings.TrimPrefix(in+"."+name, ".")] = &rules[i]
				l.verbs[name] |= 1 << r.Do
			}
		}
	}
	return l
}

// may reports whether some member called name has the verb.
func (l *Language) may(name string, v Verb) bool { return l.verbs[name]&(1<<v) != 0 }

// is reports whether the qualified name has the verb.
func (l *Language) is(name string, v Verb) bool {
	r := l.rules[name]
	return r != nil && r.Do == v
}

// named returns the value of a qualified name.
func (l *Language) named(name string) value {
	switch r := l.rules[name]; {
	case r != nil && r.Do == Constant:
		return value{text: r.Gives}
	case r != nil && r.Do == Alias:
		name = r.Gives
	}
	return value{name: name, text: hole}
}
