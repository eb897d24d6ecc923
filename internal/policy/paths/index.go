package paths

import "math"

// Index finds the first of many patterns that a path meets. The zero Index is
// empty. Once every pattern is added it is safe for concurrent use.
//
// Look-ups take a clean absolute path and the lowest id to consider, and return
// [math.MaxInt32] if no pattern fits.
type Index struct {
	exact, folded *node
}

// Add adds p under id, which is no lower than any id added before.
func (x *Index) Add(p Pattern, id int32) {
	for _, f := range p.forms {
		root := &x.exact
		if f.folded {
			root = &x.folded
		}
		if *root == nil {
			*root = &node{lowest: id}
		}
		(*root).add(f.segments, id)
	}
}

// First returns the lowest id of a pattern that matches path.
func (x *Index) First(path string, from int32) int32 { return x.find(path, from, thePath) }

// FirstTree returns the lowest id of a pattern that matches path and all below it.
func (x *Index) FirstTree(path string, from int32) int32 { return x.find(path, from, allBelow) }

// FirstInside returns the lowest id of a pattern that names something strictly
// inside the folder at path. Patterns that could match in any folder do not count:
// path must match beyond each "**" but a trailing one. So "~/.ssh/**" is inside "/"
// and "**/.git/hooks" is inside "/x/.git", but "src/**/*.pem" is inside nothing.
func (x *Index) FirstInside(path string, from int32) int32 { return x.find(path, from, someBelow) }

func (x *Index) find(path string, from int32, want question) int32 {
	if path == "/" {
		path = ""
	}
	s := search{from: from, best: math.MaxInt32, want: want}
	if x.exact != nil {
		s.walk(x.exact, path, "")
	}
	if x.folded != nil {
		s.walk(x.folded, foldString(path), "")
	}
	return s.best
}
