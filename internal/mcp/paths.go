package mcp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/describe/servers"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// maxRoots bounds the folders that a client's roots add.
const maxRoots = 256

// folders holds each folder against which the server may resolve a relative
// path. Such a path must pass in all of them, and is refused if none is known.
type folders struct {
	// dir is the server's current folder, if it is a child.
	dir string
	// isFilesystem marks the official filesystem server, and given holds its folders.
	isFilesystem bool
	given        []string

	mu    sync.Mutex
	roots []string
}

// noteCommand reads the command of a server that starts in the current folder.
func (f *folders) noteCommand(argv []string) (err error) {
	if f.dir, err = os.Getwd(); err != nil {
		return err
	}
	at := slices.IndexFunc(argv, func(arg string) bool { return strings.Contains(arg, "server-filesystem") })
	f.isFilesystem = at >= 0
	if !f.isFilesystem {
		return nil
	}
	for _, arg := range argv[at+1:] {
		if arg, err = filepath.Abs(paths.ExpandHome(arg, f.site().Home)); err == nil && servers.IsFolder(arg) {
			f.given = append(f.given, arg)
		}
	}
	return err
}

// noteAnswers reads a client's answers, any of which may be to roots/list. From 2026-07-28 they come in a request.
func (f *folders) noteAnswers(m *message) {
	f.noteRoots(m.result)
	responses, _ := m.params["inputResponses"].(object)
	for _, response := range responses {
		result, _ := response.(object)
		f.noteRoots(result)
	}
}

func (f *folders) noteRoots(result object) {
	roots, _ := result["roots"].([]any)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, root := range roots {
		root, _ := root.(object)
		dir, _ := root["uri"].(string)
		if path, err := servers.FilePath(dir); err == nil {
			dir = path
		}
		if dir, err := filepath.Abs(paths.ExpandHome(dir, f.site().Home)); err == nil && len(f.roots) <= maxRoots && !slices.Contains(f.roots, dir) {
			f.roots = append(f.roots, dir)
		}
	}
}

func (f *folders) bases(browser bool) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case len(f.roots) > maxRoots:
	case browser && f.dir != "":
		return append([]string{f.dir}, f.roots...)
	case f.isFilesystem:
		return slices.Concat(f.given, f.roots)
	}
	return nil
}

func (f *folders) site() servers.Site {
	home, _ := os.UserHomeDir() // without one, ~ is a name like any other
	return servers.Site{Home: home, Bases: f.bases}
}
