package policy

import (
	"fmt"
	"path"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/paths"
)

// Target is an action, with where it really leads.
type Target struct {
	action.Action
	// Path is where the bytes are: absolute, clean and free of links.
	Path string
	// Written is the absolute path as it was written, if that differs.
	Written string
	URL     hosts.URL

	exists, isDir bool
	// approved marks a protected target that the owner has said yes to.
	approved bool
	// running marks a file that a confined program uses. Such a program can write git's index, so that proves nothing.
	running bool
	// ownersOwn marks what a call does with no skill in force, or only a trusted one.
	ownersOwn bool
	// own marks a path in the skill's own folder.
	own bool
	// walked marks a searched folder, whose files are judged one by one. found marks
	// such a file, and unseen one of which the search shows nothing.
	walked, found, unseen bool
}

// Resource names the program, path or host, and no more of the call.
func (t *Target) Resource() string {
	switch {
	case t.Path != "":
		return t.Path
	case t.URL.Host != "":
		return t.URL.Host
	case t.Role == action.Loader:
		return "code loaded through " + t.Target
	case t.Role == action.Variable && t.Target == "*":
		return "something that lists every environment variable"
	case t.Role == action.Variable:
		return "something that uses $" + t.Target
	case t.Unknown || len(t.Argv) > 0 && t.Argv[0].Unknown:
		return "something known only at run time"
	case len(t.Argv) > 0:
		return t.Argv[0].Text
	}
	return t.Target
}

// locate finds where an action leads, and passes that to weigh, which must not keep it.
func (q *query) locate(a *action.Action, weigh func(*Target)) (err error) {
	if q.target == nil {
		q.target = new(Target)
	}
	t := q.target
	*t = Target{Action: *a}
	switch {
	case a.Unknown, a.Role == action.ByName, a.Kind == action.Use, a.Kind == action.Exec:
	case a.Kind == action.Net:
		if t.URL, err = hosts.Parse(a.Target); err != nil {
			if a.Role == action.Mention {
				return nil
			}
			return fmt.Errorf("its URL cannot be judged: %w", err)
		}
		t.URL.Partial, t.URL.Method = a.Partial, a.Method()
		t.URL.BestCase = q.inSandbox && a.Role == action.Mention
	default:
		if err := q.resolve(t, a.Target); err != nil {
			return err
		}
		// Some tools drop "link/.." before they open a path, and so end up elsewhere.
		if t.Written != "" && a.Role == action.Direct && strings.Contains(a.Target, "..") {
			cleaned := Target{Action: *a}
			if cleaned.Role = action.Mention; q.resolve(&cleaned, t.Written) == nil {
				defer weigh(&cleaned)
			}
		}
	}
	weigh(t)
	return nil
}

func (q *query) resolve(t *Target, name string) error {
	dir := t.Dir
	if path.IsAbs(name) {
		dir = "/"
	}
	resolved, err := q.resolveIn(dir, name, t.Itself)
	written, tail := resolved.Path, strings.TrimPrefix(name, "./")
	if !strings.HasSuffix(written, tail) || len(written) != len(dir)+len(tail)+1 || !strings.HasPrefix(written, dir) || written[len(dir)] != '/' {
		written = path.Join(dir, name)
	}
	switch {
	case err == nil:
	case t.Role == action.Mention: // it may be no path at all
		resolved.Path = written
	default:
		return fmt.Errorf("the path %.300q cannot be resolved: %w", name, err)
	}
	if t.Path, t.exists = resolved.Path, resolved.Exists; written != t.Path {
		t.Written = written
	}
	t.isDir = resolved.IsDir
	t.Recursive = t.Recursive && (resolved.IsDir || !resolved.Exists)
	return nil
}

func (q *query) resolveIn(dir, name string, itself bool) (paths.Resolved, error) {
	if dir == "/" {
		return paths.Resolve(dir, name, itself)
	}
	if dir != q.dir {
		// A folder's first path is resolved with it, in one look-up. If that ends
		// where it was written, the folder holds no link.
		q.dir, q.realDir = dir, ""
		if path.IsAbs(dir) && name != "" {
			whole := dir + "/" + strings.TrimPrefix(name, "./")
			if resolved, err := paths.Resolve("/", whole, itself); err == nil {
				if resolved.Path == whole {
					q.realDir = dir
				}
				return resolved, nil
			}
		}
	}
	if q.realDir == "" {
		resolved, err := paths.Resolve("/", dir, false)
		if err != nil {
			return resolved, err
		}
		q.realDir = resolved.Path
	}
	return paths.Resolve(q.realDir, name, itself)
}

// mayBeWithin is [paths.Within], as the file system compares names.
func (s *scope) mayBeWithin(path, dir string) bool {
	if s.base.FoldCase {
		path, dir = fold(path), fold(dir)
	}
	return paths.Within(path, dir)
}
