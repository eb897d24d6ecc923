package discover

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/clawguard/clawguard/internal/filename"
	"github.com/clawguard/clawguard/internal/hosts"
	"github.com/clawguard/clawguard/internal/limits"
	"github.com/clawguard/clawguard/manifest"
)

// describePlugin names a plugin as its host's records do, or else as its own mark does.
func (f *Found) describePlugin(dir, mark string) *Item {
	installed, own := f.plugins[dir], hosts.ReadRecord(mark)
	name := cmp.Or(text(installed.Name), text(hosts.TextOf(own, "name")), text(hosts.TextOf(own, "id")), text(filepath.Base(dir)), "plugin")
	source := "plugin " + name
	if installed.Market != "" {
		source += "@" + installed.Market
	}
	item := &Item{Dir: dir, Lineage: dir, Origin: manifest.Origin{Source: text(source), Plugin: name}, Upstream: address(installed.Upstream)}
	if filepath.IsAbs(installed.Upstream) {
		item.Upstream = text(installed.Upstream)
	}
	if installed.Cached {
		item.Lineage = filepath.Dir(dir)
	}
	return item
}

func (f *Found) describeSkill(at folder) *Item {
	item := &Item{Dir: at.dir, Lineage: at.dir}
	if at.plugin != nil {
		// A link may lead out of the plugin, to a skill that is no part of it.
		if inside, err := filepath.Rel(at.plugin.Dir, at.dir); err == nil && filepath.IsLocal(inside) {
			item.Plugin, item.Upstream, item.Lineage = at.plugin, at.plugin.Upstream, filepath.Join(at.plugin.Lineage, inside)
			item.Origin = manifest.Origin{Source: at.plugin.Origin.Source, Path: text(filepath.ToSlash(inside))}
			return item
		}
	}
	item.Origin = f.records.originOf(at.path, at.dir)
	return item
}

// text returns what a record says, or "" if no manifest could hold that.
func text(said string) string {
	if len(said) > limits.MaxPathSize || strings.ContainsFunc(said, hidden) {
		return ""
	}
	return said
}

// hidden reports whether a reader could miss a character, or take it for another.
func hidden(c rune) bool {
	return c > unicode.MaxASCII && !unicode.In(c, unicode.Letter, unicode.Number) || unicode.In(c, unicode.Cc, unicode.Other_Default_Ignorable_Code_Point)
}

// inWords is the source of a skill that came from no address, such as "folder /src/notes".
func inWords(kind, name string) manifest.Origin {
	if name == "" {
		return manifest.Origin{}
	}
	return manifest.Origin{Source: text(kind + " " + name)}
}

// fetchedFrom is the origin of a skill that came from an address. The folder may be given by its SKILL.md.
func fetchedFrom(source, folder, ref string) manifest.Origin {
	if source = address(source); source == "" {
		return manifest.Origin{}
	}
	if folder = path.Clean(strings.ReplaceAll(folder, `\`, "/")); filename.IsSkillFile(path.Base(folder)) {
		folder = path.Dir(folder)
	}
	if folder == "." || !filepath.IsLocal(folder) {
		folder = ""
	}
	if ref = strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/"); strings.HasPrefix(ref, "-") {
		ref = ""
	}
	return manifest.Origin{Source: source, Path: text(folder), Ref: text(ref)}
}

var (
	schemes = []string{"https", "http", "ssh", "git", "file"}
	// scpAddress is git's short form of an SSH address, and gitHubName is OWNER/REPO.
	scpAddress = regexp.MustCompile(`^\w[\w.-]*@\w[\w.-]*:[\w~/][\w~/.-]*$`)
	gitHubName = regexp.MustCompile(`^\w[\w-]*/[\w.-]+$`)
)

// address returns a URL without its credentials, or "" if the text is no ordinary URL.
func address(written string) string {
	if gitHubName.MatchString(written) {
		written = "https://github.com/" + written
	} else if scpAddress.MatchString(written) {
		return text(written)
	}
	u, err := url.Parse(written)
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Opaque != "" || strings.HasPrefix(u.Host, "-") {
		return ""
	}
	// A token may stand as the user's name, or in the query.
	bare := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if u.Scheme == "ssh" && u.User != nil {
		bare.User = url.User(u.User.Username())
	}
	if u.Host == "github.com" {
		bare.Path = strings.TrimSuffix(u.Path, ".git")
	}
	return text(bare.String())
}
