package action

// Search says which files inside a folder a program reads, and what it shows of them.
// The zero Search reads every file, and shows all of each.
type Search struct {
	Files
	Lines
}

// Pick is what a program's own patterns say of a file or a folder.
type Pick uint8

// The picks.
const (
	Undecided Pick = iota
	Take           // even if it is hidden or ignored
	Skip
)

// Files selects among the files inside a folder.
type Files struct {
	// Picks, if set, is given each path from the folder on.
	Picks func(path string, folder bool) Pick
	// OfType, if set, reports whether a file's name may be of a wanted type. Such a file is read even if it is hidden.
	OfType func(name string) bool
	// SkipsHidden leaves out names that start with a dot.
	SkipsHidden bool
	// IgnoreFiles names the files, such as .gitignore, whose rules leave files out. The last has the last word.
	IgnoreFiles []string
	// LooseParents says that a rule from above the folder may fail if it names a path, and not only a name.
	LooseParents bool
	// Tracked leaves out what is not in git's index.
	Tracked bool
	// Follows says that links are followed.
	Follows bool
}

// Shows is how much of a file a program prints, or puts elsewhere under another name.
type Shows uint8

// The amounts.
const (
	Everything  Shows = iota
	Matches           // the lines that match a pattern, and those near them
	Differences       // what differs from the file at the same path in another folder
	NoLines           // at most names and counts
)

// Syntax is the language of a pattern.
type Syntax uint8

// The languages.
const (
	Basic Syntax = iota
	Extended
	Perl // and those close to it, such as ripgrep's and JavaScript's
	Fixed
)

// Lines says what a program shows of each file that it reads.
type Lines struct {
	Shows Shows
	// Patterns has one pattern on each line of each text. PatternFiles are absolute paths of more such texts.
	Patterns, PatternFiles []string
	Syntax                 Syntax
	// These are grep's -i, -w, -x and -v. With Multiline, a match may span lines.
	IgnoreCase, WholeWords, WholeLines, Invert, Multiline bool
	// Against is the other folder of [Differences]. It is absolute.
	Against string
}
