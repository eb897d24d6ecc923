package discover

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
)

// maxRecordSize is the size of the largest lock file that is read.
const maxRecordSize = 4 << 20

// lock holds the origins that a lock file gives, by the name of each skill's folder.
type lock map[string]manifest.Origin

// projectLocks are the lock files at the top of a project, with their readers.
var projectLocks = []struct {
	file string
	read func(data []byte) lock
}{
	{"skills-lock.json", readSkillsLock},
	{"apm.lock.yaml", readAPMLock},
	{".clawhub/lock.json", readClawHubLock},
}

// records reads each installer's lock file once.
type records struct {
	home  string
	locks map[string]lock
	// damaged are the lock files that are no JSON or YAML at all.
	damaged []error
}

func newRecords(home string) records { return records{home: home, locks: map[string]lock{}} }

// originOf asks the lock files first, since the skill's own marks may be left from an earlier install by its author.
func (r *records) originOf(path, dir string) (origin manifest.Origin) {
	for _, said := range slices.Concat(r.locked(path), r.locked(dir), []manifest.Origin{readGHMarks(dir), readClawHubMark(dir)}) {
		if origin.Source == "" {
			origin = said
		} else if said.Source == origin.Source {
			origin.Path, origin.Ref = cmp.Or(origin.Path, said.Path), cmp.Or(origin.Ref, said.Ref)
		}
	}
	return origin
}

// locked returns what the lock files say of a skill in TOP/skills/NAME or TOP/.AGENT/skills/NAME.
func (r *records) locked(dir string) (said []manifest.Origin) {
	name, top := filepath.Base(dir), filepath.Dir(filepath.Dir(dir))
	tops := []string{top}
	if strings.HasPrefix(filepath.Base(top), ".") {
		tops = append(tops, filepath.Dir(top))
	}
	for _, top := range tops {
		if top == r.home {
			if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
				said = append(said, r.read(filepath.Join(state, "skills", ".skill-lock.json"), readSkillsLock)[name])
			}
			said = append(said, r.read(filepath.Join(top, ".agents", ".skill-lock.json"), readSkillsLock)[name])
		}
		for _, kind := range projectLocks {
			said = append(said, r.read(filepath.Join(top, kind.file), kind.read)[name])
		}
	}
	return said
}

func (r *records) read(file string, read func([]byte) lock) lock {
	if _, done := r.locks[file]; !done {
		data := contentsOf(file)
		if r.locks[file] = read(data); len(r.locks[file]) == 0 {
			if err := yaml.Unmarshal(data, new(yaml.Node)); err != nil {
				r.damaged = append(r.damaged, fmt.Errorf("%s cannot be read, so its skills have no source: %s", file, strings.TrimPrefix(err.Error(), "yaml: ")))
			}
		}
	}
	return r.locks[file]
}

// contentsOf is empty for a file that cannot be read, which then gives no origin.
func contentsOf(file string) []byte {
	data, _ := limits.ReadFile(os.OpenFile, file, maxRecordSize)
	return data
}

// decode reads JSON or YAML, and keeps whatever has the expected form.
func decode[T any](data []byte) (value T) {
	_ = yaml.Unmarshal(data, &value) // one damaged entry leaves the others
	return value
}

var notInFolderName = regexp.MustCompile(`[^a-z0-9._]+`)

// readSkillsLock reads the project's or the user's lock file of `npx skills`. `gh skill` shares the second.
func readSkillsLock(data []byte) lock {
	type entry struct {
		Source     string `yaml:"source"`
		SourceType string `yaml:"sourceType"`
		SourceURL  string `yaml:"sourceUrl"`
		SkillPath  string `yaml:"skillPath"`
		Ref        string `yaml:"ref"`
		PinnedRef  string `yaml:"pinnedRef"`
	}
	entries, origins := decode[struct{ Skills map[string]entry }](data).Skills, lock{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		origin := fetchedFrom(cmp.Or(e.SourceURL, e.Source), e.SkillPath, cmp.Or(e.Ref, e.PinnedRef))
		switch e.SourceType {
		case "local":
			origin = inWords("folder", e.Source)
		case "node_modules":
			origin = inWords("npm package", e.Source)
		case "gitlab":
			origin = fetchedFrom(cmp.Or(e.SourceURL, "https://gitlab.com/"+e.Source), e.SkillPath, e.Ref)
		case "well-known":
			site, _, _ := strings.Cut(cmp.Or(e.SourceURL, "https://"+e.Source), "/.well-known/")
			origin = fetchedFrom(site, "", "")
		}
		origins[name] = origin
		origins[strings.Trim(notInFolderName.ReplaceAllString(strings.ToLower(name), "-"), ".-")] = origin
	}
	return origins
}

// readAPMLock reads that of Microsoft's APM, which lists the files of each dependency.
func readAPMLock(data []byte) lock {
	type dependency struct {
		Host  string   `yaml:"host"`
		Repo  string   `yaml:"repo_url"`
		Ref   string   `yaml:"resolved_ref"`
		Path  string   `yaml:"virtual_path"`
		Files []string `yaml:"deployed_files"`
	}
	origins := lock{}
	for _, d := range decode[struct{ Dependencies []dependency }](data).Dependencies {
		if address(d.Repo) == "" || d.Host != "" && gitHubName.MatchString(d.Repo) {
			d.Repo = "https://" + path.Join(d.Host, d.Repo)
		}
		for _, file := range d.Files {
			if _, rest, found := strings.Cut("/"+file, "/skills/"); found {
				name, _, _ := strings.Cut(rest, "/")
				origins[name] = fetchedFrom(d.Repo, d.Path, d.Ref)
			}
		}
	}
	return origins
}

// clawHubEntry is what ClawHub notes of a skill, in its lock file and in the skill.
type clawHubEntry struct {
	Slug  string `yaml:"slug"`
	Owner string `yaml:"ownerHandle"`
}

func (e clawHubEntry) origin() manifest.Origin {
	if e.Owner != "" && e.Slug != "" {
		return inWords("ClawHub", "@"+e.Owner+"/"+e.Slug)
	}
	return inWords("ClawHub", e.Slug)
}

func readClawHubLock(data []byte) lock {
	origins := lock{}
	for slug, entry := range decode[struct{ Skills map[string]clawHubEntry }](data).Skills {
		entry.Slug = slug
		origins[slug] = entry.origin()
	}
	return origins
}

func readClawHubMark(dir string) manifest.Origin {
	return decode[clawHubEntry](contentsOf(filepath.Join(dir, ".clawhub", "origin.json"))).origin()
}

// readGHMarks reads what `gh skill` adds to the frontmatter.
func readGHMarks(dir string) manifest.Origin {
	type marks struct {
		Repo  string `yaml:"github-repo"`
		Ref   string `yaml:"github-ref"`
		Path  string `yaml:"github-path"`
		Local string `yaml:"local-path"`
	}
	front, _, _ := bytes.Cut(contentsOf(filepath.Join(dir, "SKILL.md")), []byte("\n---"))
	if len(front) > limits.MaxYAMLSize || !bytes.Contains(front, []byte("github-repo")) && !bytes.Contains(front, []byte("local-path")) {
		return manifest.Origin{} // parsing every skill would be slow
	}
	m := decode[struct{ Metadata marks }](front).Metadata
	return cmp.Or(fetchedFrom(m.Repo, m.Path, m.Ref), inWords("folder", m.Local))
}
