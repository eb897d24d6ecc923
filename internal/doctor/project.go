package doctor

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/clawguard/clawguard/internal/checkout"
	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/hook"
)

// projectTimeout is when doctor stops searching a very large project.
const projectTimeout = 3 * time.Second

// checkProject names each file of the current project that the sandbox of an earlier
// release renamed. Its new name is one that no .gitignore covers.
func checkProject(ctx context.Context) (checks []Check) {
	ctx, cancel := context.WithTimeout(ctx, projectTimeout)
	defer cancel()
	here, _ := os.Getwd() // one that is gone holds nothing
	top, _ := checkout.Top(here)
	// The upper folders come first, as the search may be cut short.
	for folders := []string{top}; len(folders) > 0; folders = folders[1:] {
		if ctx.Err() != nil {
			checks = append(checks, Check{Status: Skipped, Detail: top + " is too large to search whole for _*.refused files; run doctor in each project"})
			break
		}
		entries, _ := os.ReadDir(folders[0]) // the sandbox could not write where this cannot read
		for _, entry := range entries {
			path := filepath.Join(folders[0], entry.Name())
			if former, renamed := filename.Former(entry.Name()); renamed {
				checks = append(checks, limited(path+" was renamed by the sandbox of an earlier release, so git may not ignore it",
					"if it is yours, `mv -i "+hook.Quote(path)+" "+hook.Quote(filepath.Join(folders[0], former))+
						"`, or into the protected folder that it came from; if not, delete it. Change any secret in it that was committed or published"))
			} else if entry.IsDir() {
				folders = append(folders, path)
			}
		}
	}
	return checks
}
