package policy

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/manifest"
)

// The owner can lift any protection but those of the guard itself. Each denial that
// they can lift has a [Ruling.Reach], whose entry says just what a yes allows.

// Approving returns the policy with the owner's yes to some protected reach, given by its entries.
func (p *Policy) Approving(entries ...string) *Policy {
	p = new(*p)
	p.protections = new(*p.protections)
	p.protections.approved = slices.Concat(p.protections.approved, entries)
	return p
}

func (p *protections) approves(x reach.Reach) bool { return slices.Contains(p.approved, x.Entry) }

// lifts reports whether the owner has approved a denial's reach, and notes that in the target.
func (p *protections) lifts(denial *Ruling, t *Target) bool {
	lifted := denial.Reach != nil && (p.approves(denial.Reach[0]) || t.found && p.approvesSearch(denial.Reach[0]))
	t.approved = t.approved || lifted
	return lifted
}

// approvesSearch reports whether credentials that a search has found are in a folder which the owner has let it read.
func (p *protections) approvesSearch(x reach.Reach) bool {
	for dir := path.Dir(x.Target); x.Kind == reach.Credentials && len(dir) > 1; dir = path.Dir(dir) {
		if slices.Contains(p.approved, "Read("+dir+")") {
			return true
		}
	}
	return false
}

// reachOfFile is that of using a file in a class of protected ones.
func reachOfFile(c *class, t *Target, file string) []reach.Reach {
	kind, tool := c.read, "Read"
	if t.Kind == action.Write {
		kind, tool = c.write, "Write"
	}
	switch {
	case kind == 0:
		return nil
	case kind == reach.Credentials && t.Key && t.Kind == action.Read:
		kind, tool = reach.Key, "Key"
	case kind == reach.Startup:
		if dir := skillAround(file); dir != "" {
			return reachOfEdit(dir)
		}
	}
	return []reach.Reach{{Kind: kind, Target: file, Entry: tool + "(" + file + ")"}}
}

func reachOfEdit(skill string) []reach.Reach {
	return []reach.Reach{{Kind: reach.EditSkill, Target: skill, Entry: EditEntry(skill)}}
}

// EditEntry is the entry of the owner's yes to changing the skill in a folder.
func EditEntry(skill string) string { return "Write(" + skill + "/**)" }

// skillAround returns the folder of the skill that a file is in or would start, or "".
func skillAround(file string) string {
	for dir := file; len(dir) > 1; dir = path.Dir(dir) {
		_, err := os.Stat(dir + "/SKILL.md")
		switch {
		case strings.HasPrefix(path.Base(dir), ".") && dir != file: // such as .git, or a host's own folder
			return ""
		case err == nil, path.Base(path.Dir(dir)) == "skills":
			return dir
		}
	}
	return ""
}

// ReachOfEntry describes what a grant allows beyond the project.
func ReachOfEntry(text string) reach.Reach {
	entry, _ := manifest.ParseEntry(text) // one that cannot be read is shown as it is
	x := reach.Reach{Kind: reach.Tool, Target: text, Entry: text}
	if server, isMCP := strings.CutPrefix(text, "mcp__"); isMCP && !strings.Contains(server, "__") {
		x.Kind, x.Target = reach.Server, server
	}
	switch kind := KindOf(entry.Tool); {
	case kind == action.Net:
		method, place := hosts.CutMethod(entry.Scope)
		x.Kind, x.Target = reach.Host, cmp.Or(strings.TrimPrefix(place, "domain:"), "any host")
		if method != "" && len(alternatives(entry.Scope, true)) == 1 {
			x.Target += " (" + method + " only)"
		} else if method != "" {
			x.Target = entry.Scope
		}
		if url, err := hosts.Parse(sampleURL(entry.Scope)); err == nil && url.Private() {
			return reachOfAddress(url)
		}
	case !entry.Scoped:
	case kind == action.Read:
		x.Kind, x.Target = reach.ReadFile, strings.TrimSuffix(entry.Scope, "/**")
	case kind == action.Write:
		x.Kind, x.Target = reach.WriteFile, strings.TrimSuffix(entry.Scope, "/**")
	case kind == action.Exec:
		x.Kind, x.Target = reach.Command, strings.TrimSuffix(entry.Scope, ":*")
	case entry.Tool == "Env" && entry.Scope == "*":
		return reach.OfVariable("*")[0]
	case entry.Tool == "Env":
		x.Kind, x.Target = reach.Secret, "$"+entry.Scope
	case entry.Tool == secret.Tool:
		if b, err := secret.Parse(entry.Scope); err == nil {
			return reach.OfSecret(b, text)
		}
	case entry.Tool == "Package":
		x.Kind, x.Target = reach.Package, entry.Scope
	}
	return x
}

// ProtectedIn returns the path or the address in a grant that a built-in protection covers, as
// `clawguard policy allow` takes it. It returns "" if there is none, or if an exception or a yes has lifted it.
func (p *Policy) ProtectedIn(grant string) string {
	if b, isSecret := SecretIn(grant); isSecret {
		grant = "WebFetch(https://" + b.Address() + ")"
	}
	entry, _ := manifest.ParseEntry(grant) // one that cannot be read grants nothing
	switch kind, path := KindOf(entry.Tool), strings.TrimSuffix(entry.Scope, "/**"); {
	case kind == action.Net:
		return p.protections.addressIn(entry.Scope)
	case (kind == action.Read || kind == action.Write) && path != "":
		if p.protectionsAlone().decide(new(p.Request(entry.Tool, path)), nil).Reason == PolicyDenied {
			return path
		}
	}
	return ""
}

// addressIn is [Policy.ProtectedIn] for a pattern of URLs. One with no port is of use once any port has an exception.
func (p *protections) addressIn(pattern string) string {
	url, err := hosts.Parse(sampleURL(pattern))
	if err != nil || p.check(&Target{URL: url}) == nil {
		return ""
	}
	if parsed, _ := hosts.ParsePattern(pattern, false); parsed.HasPort() { // one that cannot be read has none
		return url.Target()
	}
	if slices.ContainsFunc(p.exceptedHosts, func(exception hosts.Pattern) bool { return exception.NamesHost(url.Host) }) {
		return ""
	}
	return url.Host
}

// reachOfAddress is that of connecting to a private address.
func reachOfAddress(url hosts.URL) reach.Reach {
	kind, host := reach.Private, url.Host
	switch {
	case hosts.IsLoopback(host) || strings.HasSuffix(host, ".localhost") || url.IP.IsUnspecified():
		kind, host = reach.Loopback, "localhost"
	case url.MayServeMetadata():
		kind = reach.Metadata
	}
	return reach.Reach{Kind: kind, Target: url.Host, Entry: "WebFetch(domain:" + host + ")"}
}
