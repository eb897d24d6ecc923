package marks

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// npm obeys a package-lock.json, so that file can point a dependency elsewhere, or add one. It is a mark
// only if it asks for nothing new: each package is one that package.json leads to, and is as npm has
// installed it. To forge that, one must write in node_modules, which no pin covers anyway.

const npmLockName = "package-lock.json"

// IsNpmLock reports whether a path is that of npm's lock file.
func IsNpmLock(p string) bool { return path.Base(p) == npmLockName }

// npmPackage is a package.json, or an entry of a lock file.
type npmPackage map[string]any

func (p npmPackage) text(key string) string { text, _ := p[key].(string); return text }

// npmLock is the format of npm 9 and later. Packages are by folder, with the root at "".
type npmLock struct {
	Name            string                `json:"name"`
	Version         string                `json:"version"`
	LockfileVersion int                   `json:"lockfileVersion"`
	Requires        bool                  `json:"requires"`
	Packages        map[string]npmPackage `json:"packages"`
}

func readNpmLock(data []byte) (lock npmLock, ok bool) {
	err := json.Unmarshal(data, &lock, json.RejectUnknownMembers(true))
	return lock, err == nil && lock.LockfileVersion == 3 && isPhrase(lock.Name) && isName(lock.Version)
}

// plainNpmLock returns a lock file without the notes that npm rewrites on each install, or nil for any other file.
func plainNpmLock(p string, data []byte) []byte {
	if !IsNpmLock(p) {
		return nil
	}
	lock, ok := readNpmLock(data)
	if !ok {
		return nil
	}
	for _, entry := range lock.Packages {
		maps.DeleteFunc(entry, fields{"license": isPhrase, "peer": isBool}.accept)
	}
	maps.DeleteFunc(lock.Packages[""], fields{"name": isName, "version": isName}.accept)
	plain, _ := json.Marshal(lock.Packages, json.Deterministic(true))
	return plain
}

var dependencyKeys = []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"}

// terseEntry is an entry with no room for prose. Any other must repeat package.json, or what is installed.
var terseEntry = fields{
	"name": isName, "version": isName, "resolved": isName, "integrity": isName, "license": isPhrase,
	"dev": isBool, "optional": isBool, "devOptional": isBool, "peer": isBool, "hasInstallScript": isBool,
	"os": isNames, "cpu": isNames, "libc": isNames, "bin": isPhrases, "engines": isPhrases, "funding": fields{"type": isName, "url": isName}.isObject,
	"dependencies": isPhrases, "optionalDependencies": isPhrases, "peerDependencies": isPhrases,
}

func isNames(value any) bool {
	list, ok := value.([]any)
	return ok && !slices.ContainsFunc(list, func(item any) bool { return !isName(item) })
}

// isPhrase accepts a range of versions or a licence, such as "^18 || >=20" or "(MIT OR ISC)".
func isPhrase(value any) bool {
	text, ok := value.(string)
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" ()|^<>=*", c) })
	for i, word := range words {
		joined := i == 0 || slices.ContainsFunc(words[i-1:i+1], func(word string) bool { return word == "OR" || word == "AND" || word == "WITH" })
		ok = ok && isName(word) && (joined || isMadeOf(word, "0123456789.x~-", 20))
	}
	return ok && len(text) <= maxNameSize
}

func isPhrases(value any) bool {
	return isMap(value, func(key string, value any) bool { return isName(key) && isPhrase(value) })
}

// npmInstall holds a lock file against package.json and npm's own list of what it has installed.
type npmInstall struct {
	locked, installed map[string]npmPackage
	// registries are those from which packages were installed.
	registries map[string]bool
	reached    map[string]bool
}

// recordsInstall reports whether a lock file only records an install that has taken place.
func recordsInstall(p string, data []byte, read Reader) bool {
	var root npmPackage
	lock, ok := readNpmLock(data)
	if !ok || json.Unmarshal(read(path.Join(path.Dir(p), "package.json")), &root) != nil {
		return false
	}
	for key, value := range lock.Packages[""] {
		if !reflect.DeepEqual(value, root[key]) && (slices.Contains(dependencyKeys, key) && !repeats(value, root[key]) || !terseEntry.accept(key, value)) {
			return false
		}
	}
	installed, _ := readNpmLock(read(path.Join(path.Dir(p), "node_modules", "."+npmLockName)))
	in := npmInstall{locked: lock.Packages, installed: installed.Packages, registries: map[string]bool{}, reached: map[string]bool{"": true}}
	for dir, entry := range in.installed {
		if registry, ok := registryOf(dir, entry); ok {
			in.registries[registry] = true
		}
	}
	if !in.follow("", root) {
		return false
	}
	for dir := range lock.Packages {
		ok = ok && in.reached[dir]
	}
	return ok
}

// repeats reports whether each member of an object is in another.
func repeats(value, other any) bool {
	members, _ := other.(map[string]any)
	return isMap(value, func(key string, value any) bool { return reflect.DeepEqual(value, members[key]) })
}

// follow checks the entries for a package's dependencies, and theirs.
func (in *npmInstall) follow(dir string, from npmPackage) bool {
	for _, key := range dependencyKeys {
		dependencies, _ := from[key].(map[string]any)
		for name := range dependencies {
			if found := in.find(dir, name); found != "" && !in.check(found, npmPackage(dependencies).text(name)) {
				return false
			}
		}
	}
	return true
}

// find returns the folder in which Node would find a package, or "".
func (in *npmInstall) find(dir, name string) string {
	for ; ; dir = path.Dir(dir) {
		if found := path.Join(dir, "node_modules", name); in.locked[found] != nil {
			return found
		} else if dir == path.Dir(dir) {
			return ""
		}
	}
}

// check holds the entry in a folder to what was asked for: a range of versions, or a place.
func (in *npmInstall) check(dir, wanted string) bool {
	if in.reached[dir] {
		return true
	}
	in.reached[dir] = true
	entry := in.locked[dir]
	registry, fromRegistry := registryOf(dir, entry)
	namesPlace := strings.ContainsAny(wanted, ":/")
	switch installed := reflect.DeepEqual(entry, in.installed[dir]); {
	case !fromRegistry && !namesPlace:
		return false
	case installed && entry["link"] == true:
		return in.check(entry.text("resolved"), wanted)
	case installed:
		return in.follow(dir, entry)
	}
	// npm also lists the packages for other systems, which it does not install on this one.
	return (isForAnotherSystem(entry) || in.installed[dir] == nil && !hasDependencies(entry)) &&
		entry["optional"] == true && fromRegistry && in.registries[registry] && terseEntry.isObject(map[string]any(entry)) && in.follow(dir, entry)
}

func hasDependencies(entry npmPackage) bool {
	return slices.ContainsFunc(dependencyKeys, func(key string) bool { return entry[key] != nil })
}

// registryOf returns the registry of a package that comes from one under its own name. It is "" for the user's default.
func registryOf(dir string, entry npmPackage) (registry string, ok bool) {
	const folder = "node_modules/"
	at, version := strings.LastIndex(dir, folder), entry.text("version")
	if at < 0 || entry["name"] != nil || entry["link"] != nil || strings.ContainsAny(version, ":/") { // npm reads a version as it reads a request
		return "", false
	}
	name := dir[at+len(folder):]
	registry, ok = strings.CutSuffix(entry.text("resolved"), "/"+name+"/-/"+path.Base(name)+"-"+version+".tgz")
	return registry, ok || entry["resolved"] == nil
}

// nodeNames are Node's names for systems and processors, where they are not Go's.
var nodeNames = map[string]string{"windows": "win32", "amd64": "x64", "386": "ia32"}

func isForAnotherSystem(entry npmPackage) bool {
	excludes := func(key, ours string) bool {
		list, _ := entry[key].([]any)
		return len(list) > 0 && !slices.ContainsFunc(list, isOneOf(cmp.Or(nodeNames[ours], ours), "any"))
	}
	return excludes("os", runtime.GOOS) || excludes("cpu", runtime.GOARCH)
}
