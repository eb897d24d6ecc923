package supervisor

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxLinks is how many links the kernel follows in one path.
const maxLinks = 40

// A path is first made free of links, and then opened with no link followed. So the
// file that is opened is the one whose path is judged, whatever changes meanwhile.

// place is a path argument: the address of its text, and the folder that it starts from.
type place struct {
	dir     int
	address uint64
}

// at returns the place in an argument and the next, and here the one in a single argument.
func (c *call) at(argument int) place   { return place{c.integer(argument), c.args[argument+1]} }
func (c *call) here(argument int) place { return place{unix.AT_FDCWD, c.args[argument]} }

// found is a file of the sandbox.
type found struct {
	File
	// fd and stat are set if it exists.
	fd   int
	stat unix.Stat_t
	// borrowed says that fd is a copy of one of the command's descriptors.
	borrowed bool
	// linkless is Path with any ".." and final slash that the command wrote.
	linkless string
}

// entry is a name in a folder.
type entry struct {
	File
	dir  int
	name string
}

// absolute reads a place's path.
func (c *call) absolute(p place) (string, error) {
	name, err := c.text(p.address)
	if err != nil {
		return "", err
	}
	return c.join(p.dir, name)
}

func (c *call) join(dir int, name string) (string, error) {
	if name == "" {
		return "", unix.ENOENT
	} else if name[0] == '/' {
		return name, nil
	}
	link := "cwd"
	if dir != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(dir)
	}
	start, err := c.readlink(unix.AT_FDCWD, c.proc(link))
	if err != nil && dir != unix.AT_FDCWD { // /proc shuts out the descriptors of a process that forbids core dumps
		var f *found
		if f, err = c.descriptor(dir); err == nil {
			start = f.Path
		}
	}
	var stat unix.Stat_t
	switch {
	case err != nil:
		return "", err
	case !path.IsAbs(start):
		return "", unix.ENOTDIR
	case strings.HasSuffix(start, " (deleted)") && (unix.Stat(c.proc(link), &stat) != nil || stat.Nlink == 0):
		return "", unix.ENOENT
	}
	return start + "/" + name, nil
}

// isOwn reports whether a path, as it is written, is in one of Config.Own. A link could lead out of
// there, where Landlock would refuse what the judge may allow, so it must hold none.
func (c *call) isOwn(name string) bool {
	if !slices.ContainsFunc(c.Own, func(dir string) bool { return strings.HasPrefix(name, dir+"/") }) || strings.Contains(name, "/..") {
		return false
	}
	_, err := c.findLinkless(name, true)
	return err == nil
}

// existing finds the file at a place, by the flags AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH.
func (c *call) existing(p place, flags int) (*found, error) {
	name, err := c.text(p.address)
	if err != nil {
		return nil, err
	}
	if name == "" && flags&unix.AT_EMPTY_PATH != 0 {
		if p.dir != unix.AT_FDCWD {
			return c.descriptor(p.dir)
		}
		name = "."
	}
	if name, err = c.join(p.dir, name); err != nil {
		return nil, err
	}
	return mustExist(c.find(name, flags&unix.AT_SYMLINK_NOFOLLOW == 0))
}

func mustExist(f *found, err error) (*found, error) {
	if err == nil && !f.Exists {
		return nil, unix.ENOENT
	}
	return f, err
}

// find looks an absolute path up. A missing file is no error.
func (c *call) find(name string, follow bool) (*found, error) {
	f, err := c.findLinkless(name, follow)
	if !errors.Is(err, unix.ELOOP) && !errors.Is(err, unix.EAGAIN) { // the latter is for a ".." during any rename
		return f, err
	}
	if f, err = c.followLinks(name, follow); err == nil && !f.borrowed {
		f.Named = path.Clean(name)
	}
	return f, err
}

func (c *call) findLinkless(name string, follow bool) (*found, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	f := &found{File: File{Path: path.Clean(name)}, linkless: name}
	var err error
	if f.fd, err = c.keep(unix.Openat2(fd(c.Root), name, &how)); errors.Is(err, unix.ENOENT) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	return f, f.describe()
}

func (f *found) describe() error {
	err := unix.Fstat(f.fd, &f.stat)
	f.Exists, f.Mode = true, modeOf(f.stat.Mode)
	return err
}

// followLinks walks a path as the kernel would for the caller.
func (c *call) followLinks(name string, follow bool) (*found, error) {
	at, rest := "/", strings.Split(name, "/")
	var slash string
	for links := 0; len(rest) > 0; {
		part := rest[0]
		next, last := path.Join(at, part), len(rest) == 1
		rest = rest[1:]
		if part == "" || part == "." || part == ".." {
			if part == ".." && !c.isFolder(at) {
				return nil, unix.ENOTDIR
			}
			at, slash = next, "/"
			continue
		}
		slash = ""
		if last && !follow {
			at = next
			break
		}
		if number, ok := c.ownDescriptor(next); ok && last {
			return c.descriptor(number)
		}
		target, err := c.target(next)
		switch {
		case errors.Is(err, unix.EINVAL), errors.Is(err, unix.ENOENT) && last: // it is no link
			at = next
			continue
		case err != nil:
			return nil, err
		case links == maxLinks:
			return nil, unix.ELOOP
		case path.IsAbs(target):
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
		links++
	}
	return c.findLinkless(at+slash, follow)
}

func (c *call) isFolder(name string) bool {
	f, err := c.findLinkless(name, false)
	return err == nil && f.Mode.IsDir()
}

// target returns where a link leads the caller.
func (c *call) target(link string) (string, error) {
	switch link {
	case "/proc/self":
		process, err := statusOf(c.thread).number("NStgid", 10)
		return strconv.Itoa(process), err
	case "/proc/thread-self":
		thread, err := statusOf(c.thread).number("NSpid", 10)
		return "self/task/" + strconv.Itoa(thread), err
	}
	return c.readlink(fd(c.Root), link[1:])
}

// ownDescriptor returns the number in a path /proc/PID/fd/N, if PID is the caller's.
func (c *call) ownDescriptor(link string) (number int, ok bool) {
	if !strings.HasPrefix(link, "/proc/") {
		return 0, false
	}
	self, _ := c.target("/proc/self") // if that is unknown, nothing matches
	number, err := strconv.Atoi(strings.TrimPrefix(link, "/proc/"+self+"/fd/"))
	return number, err == nil
}

// descriptor finds a file that the caller has open.
func (c *call) descriptor(number int) (f *found, err error) {
	f = &found{borrowed: true}
	if f.fd, err = c.copyDescriptor(number); err != nil {
		return nil, err
	}
	if f.Path, err = c.readlink(fd(c.descriptors), strconv.Itoa(f.fd)); err != nil {
		return nil, err
	}
	return f, f.describe()
}

// nameless reports whether a descriptor's file is in no folder, as a pipe or a deleted file is.
func (f *found) nameless() bool { return f.borrowed && (!path.IsAbs(f.Path) || f.stat.Nlink == 0) }

// link is a path by which this process reaches exactly that file, even if it is a link.
func (f *found) link() string { return "/proc/self/fd/" + strconv.Itoa(f.fd) }

// entryAt finds the name at a place, which need not exist.
func (c *call) entryAt(p place) (*entry, error) {
	name, err := c.absolute(p)
	if err != nil {
		return nil, err
	}
	return c.entry(name)
}

func (c *call) entry(name string) (*entry, error) {
	dir, base := path.Split(cmp.Or(strings.TrimRight(name, "/"), "/."))
	folder, err := mustExist(c.find(dir, true))
	if err != nil {
		return nil, err
	}
	e := &entry{File: File{Path: path.Join(folder.Path, base)}, dir: folder.fd, name: base}
	if folder.Named != "" {
		e.Named = path.Join(folder.Named, base)
	}
	if strings.HasSuffix(name, "/") {
		e.name += "/" // so that the kernel insists on a folder
	}
	var stat unix.Stat_t
	if err = unix.Fstatat(e.dir, base, &stat, unix.AT_SYMLINK_NOFOLLOW); errors.Is(err, unix.ENOENT) {
		return e, nil
	}
	e.Exists, e.Mode = true, modeOf(stat.Mode)
	return e, err
}

func modeOf(mode uint32) fs.FileMode {
	kind := fs.ModeDevice
	switch mode & unix.S_IFMT {
	case unix.S_IFREG, 0:
		kind = 0
	case unix.S_IFDIR:
		kind = fs.ModeDir
	case unix.S_IFLNK:
		kind = fs.ModeSymlink
	case unix.S_IFIFO:
		kind = fs.ModeNamedPipe
	case unix.S_IFSOCK:
		kind = fs.ModeSocket
	}
	return kind | fs.FileMode(mode).Perm()
}
