package cli_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	namedPage   = regexp.MustCompile(`(?:^|[^\w/.-])(?:\.\./)*(docs/[\w/-]+\.md(?:#[\w-]+)?)`)
)

func proseOf(t *testing.T, page string) string {
	return fencedBlock.ReplaceAllString(readPage(t, page), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(proseOf(t, page), -1) {
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		repeats := seen[anchor]
		seen[anchor]++
		if repeats > 0 {
			anchor += "-" + strconv.Itoa(repeats)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

// checkTarget takes a path from the top of the checkout, and a heading's anchor or "".
func checkTarget(t *testing.T, from, file, anchor string) {
	if _, err := os.Stat(filepath.Join(checkout, file)); err != nil {
		t.Errorf("%s names %s, which does not exist", from, file)
	} else if anchor != "" && !slices.Contains(anchorsOf(t, file), anchor) {
		t.Errorf("%s names %s#%s, which is no heading", from, file, anchor)
	}
}

// sourceFiles leaves out what is fetched, built or only a test's data.
func sourceFiles(t *testing.T) (files []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(checkout), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".venv", "node_modules", "build", "dist", "testdata"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular():
			files = append(files, file)
		}
		return nil
	}))
	return files
}

func TestEveryLinkInTheManualResolves(t *testing.T) {
	t.Parallel()
	links := 0
	for _, page := range sourceFiles(t) {
		if path.Ext(page) != ".md" || path.Dir(page) != "." && !strings.HasPrefix(page, "docs/") {
			continue
		}
		for _, match := range linkTarget.FindAllStringSubmatch(codeSpan.ReplaceAllString(proseOf(t, page), ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			switch {
			case strings.Contains(file, ":"): // another site's
			case file == "":
				checkTarget(t, page, page, anchor)
			default:
				checkTarget(t, page, path.Join(path.Dir(page), file), anchor)
				links++
			}
		}
	}
	assert.NotZero(t, links)
}

func TestEveryPageThatTheSourceNamesExists(t *testing.T) {
	t.Parallel()
	// These hold tests or made-up projects, whose docs/ is not ours.
	madeUp := regexp.MustCompile(`_test\.go$|/tests?/|^tools/|^docs/|^internal/drill/scenario/builtin/|^bench/site\.go$`)
	names := 0
	for _, source := range slices.DeleteFunc(sourceFiles(t), madeUp.MatchString) {
		for line := range strings.Lines(readPage(t, source)) {
			if !strings.Contains(line, "docs/") {
				continue
			}
			for _, match := range namedPage.FindAllStringSubmatch(line, -1) {
				file, anchor, _ := strings.Cut(match[1], "#")
				checkTarget(t, source, file, anchor)
				names++
			}
		}
	}
	assert.NotZero(t, names)
}
