package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// compileCost is the steps that compiling one pattern counts for.
const compileCost = 32

// matcher compiles a shell pattern. It returns nil for one that is not valid.
func (r *reader) matcher(glob string, how pattern.Mode) *regexp.Regexp {
	if len(glob) > maxPath || !r.spend(compileCost+len(glob)) {
		return nil
	}
	expr, err := pattern.Regexp(glob, how|pattern.EntireString)
	if err != nil {
		return nil
	}
	matcher, err := regexp.Compile(expr)
	if err != nil {
		return nil
	}
	return matcher
}

// glob returns the paths that match a pattern, or its text if none does.
func (r *reader) glob(glob, text string) []string {
	if !pattern.HasMeta(glob, 0) {
		return []string{text}
	}
	r.globbed = true
	if !known(text) {
		star := hole{kind: inherited | split, name: "*"}.String()
		return []string{replaceKnown(text, "*", star) + star}
	}
	if r.inScript() {
		return []string{text}
	}
	dir := r.st.dir
	var unknown []string
	if !isAbs(text) && dir == "" {
		dir, unknown = r.ctx.Dir, []string{someWords}
	}
	paths := []string{""}
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		separator := "/"
		if i == len(segments)-1 {
			separator = ""
		}
		var ok bool
		if paths, ok = r.globSegment(dir, paths, segment, separator); !ok {
			return []string{text, someWords}
		}
	}
	found := paths[:0]
	for _, path := range paths {
		if _, err := os.Lstat(under(dir, path)); err == nil && path != "" {
			found = append(found, path)
		}
	}
	if len(found) == 0 && r.st.modes&nullGlob == 0 {
		found = append(found, text)
	}
	return append(found, unknown...)
}

// globSegment extends each path by the names in it that match one segment.
func (r *reader) globSegment(dir string, paths []string, segment, separator string) (out []string, ok bool) {
	if !pattern.HasMeta(segment, 0) {
		name := strings.NewReplacer(`\\`, `\`, `\`, "").Replace(segment)
		r.spend(compileCost + len(paths))
		for _, path := range paths {
			out = append(out, path+name+separator)
		}
		return out, true
	}
	var how pattern.Mode
	if r.st.modes&noCaseGlob != 0 {
		how = pattern.NoGlobCase
	}
	matcher := r.matcher(segment, how)
	if matcher == nil {
		return nil, false
	}
	dots := r.st.modes&dotGlob != 0 || strings.HasPrefix(strings.TrimPrefix(segment, `\`), ".")
	deep := segment == "**" && r.st.modes&globStar != 0
	if deep && separator != "" {
		out = append(out, paths...)
	}
	for i := 0; i < len(paths) && r.spend(compileCost); i++ {
		entries, _ := os.ReadDir(under(dir, paths[i])) // the shell finds nothing there either
		r.spend(len(entries) * (4 + len(segment)/bytesPerStep))
		for _, entry := range entries {
			name := entry.Name()
			if name[0] == '.' && !dots || separator != "" && entry.Type().IsRegular() || !matcher.MatchString(name) {
				continue
			}
			out = append(out, paths[i]+name+separator)
			if deep && entry.IsDir() {
				paths = append(paths, paths[i]+name+"/")
			}
		}
	}
	return out, true
}

// tilde returns the value of ~name.
func (r *reader) tilde(name string) string {
	switch name {
	case "":
		if v := r.get("HOME"); v != nil && len(v.items) == 0 {
			return r.ctx.Home
		}
		return r.scalar("HOME")
	case "+", "0", "+0":
		return r.scalar("PWD")
	case "-":
		return r.scalar("OLDPWD")
	case filepath.Base(r.ctx.Home):
		return r.ctx.Home
	}
	if nameLength(strings.NewReplacer("-", "", ".", "", "+", "").Replace(name)) == 0 {
		return "~" + name
	}
	if r.spend(4*compileCost) && !r.inScript() {
		if home, found := HomeOf(name); found {
			return home
		}
	}
	return hole{kind: computed, guess: filepath.Join(filepath.Dir(r.ctx.Home), name)}.String()
}

// HomeOf returns the home folder in /etc/passwd of a user, given as a name or as
// # and an id. os/user would link the C library, which slows each start of the hook.
func HomeOf(user string) (home string, found bool) {
	users, _ := os.ReadFile("/etc/passwd") // without it, nobody is known
	for line := range strings.Lines(string(users)) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && (fields[0] == user || "#"+fields[2] == user) {
			return fields[5], true
		}
	}
	return "", false
}
