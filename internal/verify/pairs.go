package verify

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/verify/use"
	"github.com/clawguard/clawguard/manifest"
)

// A secret variable is paired with the hosts that the skill's code sends it to, so that a placeholder can
// stand in for it. Where a placeholder might break the code, or no host can be told, it has no pair.

const (
	// noTokens are the parts of names that mark a password, an address, or a key that signs.
	noTokens programs.Set = "AWS PASSWORD PASSWD PASS PWD PASSPHRASE URL URI DSN WEBHOOK COOKIE PRIVATE MNEMONIC SEED SIGNING HMAC WALLET"
	// vagueWords start a variable's name, and do not say whose it is.
	vagueWords programs.Set = "API APP AUTH ACCESS SECRET TOKEN KEY BOT WEB DEV"
)

// secretUse is a place at which code sends a secret variable in a header, or exposes it.
type secretUse struct {
	place
	use.Use
}

// runs reports whether a file is code that the skill runs in the sandbox.
func (f *found) runs(file string) bool { return f.originOf(file) == origin{from: FromCode} }

// pairsUnder returns the pairs of each variable that has any. A declaration's count unless the code shows others.
func (f *found) pairsUnder(d *manifest.Declaration) map[string][]secret.Binding {
	var reached []string
	read, pairs := map[string]bool{}, map[string][]secret.Binding{}
	for _, c := range slices.Concat(f.calls, f.guesses) {
		for _, a := range c.actions {
			if a.Role == action.Variable && programs.LooksSecret(a.Target) && f.runs(c.file) {
				read[a.Target] = true
			} else if a.Kind == action.Net && a.Role != action.Mention && !a.Unknown && len(reached) < maxReach && f.runs(c.file) {
				reached = set.Add(reached, secureHosts(a.Target)...)
			}
		}
	}
	for _, b := range declaredSecrets(d) {
		pairs[b.Name] = append(pairs[b.Name], b)
	}
	for name := range read {
		sent, untold, ok := f.sentTo(name)
		if ok && sent == nil && pairs[name] == nil {
			sent = f.usualHosts(name, reached, untold)
		}
		if sent != nil {
			pairs[name] = nil
		}
		for _, address := range sent {
			pairs[name] = append(pairs[name], bindingAt(name, address))
		}
	}
	for _, l := range f.logins { // a login stands for each variable that the prose offers in its place
		for name := range secret.ServiceOf(l.Name).Variables.All() {
			if !read[name] && l.Host != "" && f.runs(l.file) {
				pairs[name] = set.Add(pairs[name], l.Binding)
			}
		}
	}
	return pairs
}

// sentTo returns the hosts to which code sends a variable in a header, and whether some
// such request's host is untold. It is not ok if the code may need the real value.
func (f *found) sentTo(name string) (sent []string, untold, ok bool) {
	if slices.ContainsFunc(strings.Split(name, "_"), noTokens.Has) {
		return nil, false, false
	}
	var doubtful []string
	for _, u := range f.secretUses[name] {
		if !f.runs(u.file) {
			continue
		}
		// One helper may serve several services, so that its request seems to carry each key to each host.
		to, senders := secureHosts(u.URLs...), f.sentAt[u.place]
		switch own := ownHosts(name, to); {
		case u.Kind == use.Exposes:
			return nil, false, false
		case own != nil:
			sent = set.Add(sent, own...)
		case to == nil && slices.ContainsFunc(u.URLs, namesHost), len(to) > 1:
			return nil, false, false
		case to == nil:
			untold = true
		case len(senders) == 1:
			sent = set.Add(sent, to...)
		case !slices.ContainsFunc(senders, func(other string) bool { return ownHosts(other, to) != nil }):
			doubtful = set.Add(doubtful, to...)
		}
	}
	if sent == nil && len(doubtful) == 1 {
		sent = doubtful
	}
	return sent, untold, true
}

// usualHosts returns those of a variable whose requests were not seen, or whose requests' hosts are untold.
func (f *found) usualHosts(name string, reached []string, untold bool) []string {
	service := secret.ServiceOf(name)
	if own := ownHosts(name, reached); untold && own != nil {
		return own
	}
	if service == nil || service.Host == "" {
		return nil
	}
	if !service.KeyElsewhere || untold || slices.ContainsFunc(f.imports[service], f.runs) {
		return []string{service.Host}
	}
	return nil
}

// ownHosts picks those of a variable's service, which is well known, or else is named by its first word.
func ownHosts(name string, among []string) (own []string) {
	service := secret.ServiceOf(name)
	first, _, _ := strings.Cut(name, "_")
	for _, address := range among {
		host := bindingAt(name, address).Host
		named := len(first) > 2 && !vagueWords.Has(first) && strings.Contains(strings.ReplaceAll(host, "-", ""), strings.ToLower(first))
		if service == nil && named || service != nil && service.Owns(host) {
			own = append(own, address)
		}
	}
	return own
}

func namesHost(url string) bool { return !request(url).Unknown && strings.Contains(url, "://") }

// secureHosts returns the public hosts that some URLs reach by HTTPS, each with its port unless that is the usual one.
func secureHosts(urls ...string) (names []string) {
	for _, text := range urls {
		a := request(text)
		url, err := hosts.Parse(a.Target)
		isPublic := !url.Private() && strings.Contains(url.Host, ".") && !strings.HasSuffix(url.Host, ".local")
		if err == nil && !a.Unknown && url.Scheme == "https" && isPublic {
			names = set.Add(names, strings.TrimPrefix(url.Origin(), "https://"))
		}
	}
	return names
}

// bindingAt pairs a variable with one of [secureHosts], or with no host.
func bindingAt(name, address string) secret.Binding {
	if b, err := secret.Parse(name + " for " + address); err == nil {
		return b
	}
	return secret.Binding{Name: name, Host: address}
}

func declaredSecrets(d *manifest.Declaration) (declared []secret.Binding) {
	for _, text := range d.AllowedTools {
		if b, isSecret := policy.SecretIn(text); isSecret {
			declared = append(declared, b)
		}
	}
	return declared
}

// variable lists a secret variable's pairs in place of r, which is the reach of seeing it, if it has any.
func (s *survey) variable(name string, r Reach, o origin) (isPaired bool) {
	seesIt := r.Guard == Declared && (hasProject(s.declared) || declaresEnv(s.declared, name))
	if s.pairs[name] == nil || seesIt || r.Guard == Denied || r.Guard == Unguarded || r.Guard == Protected {
		return false
	}
	for _, b := range s.pairs[name] {
		if x := s.secret(b, place{r.File, r.Line}, o); o.from == FromCode {
			s.note(x, nil, o)
		}
	}
	if o == (origin{from: FromProse}) && r.Guard == Asked {
		r.undrafted = true // the agent's own command needs the value, but Env would give it to the code too
		s.add(r)
	}
	return true
}

// secret returns the reach of a pair, and marks the entry that declares it as used.
func (s *survey) secret(b secret.Binding, at place, o origin) Reach {
	r := describe(reach.OfSecret(b, b.String()), at, o)
	r.Guard = Confined
	for _, text := range s.declared.AllowedTools {
		// Code that names no port may compute one.
		if granted, isSecret := policy.SecretIn(text); isSecret && (granted.Covers(b) || b.Covers(granted)) {
			s.used[text], r.Entry, r.Guard = true, text, Declared
		}
	}
	host := s.held.ExplainActions(toolOf[action.Net], []action.Action{request("https://" + b.Address() + "/")})[0].Manifest
	if s.held.BlocksSecret(b) || denies(host) && r.Guard != Declared {
		r.Guard = Denied
	}
	return r
}

// dropImpliedHosts leaves out each host to which a Secret entry grants all that the skill needs.
func (s *survey) dropImpliedHosts() {
	implied := map[string]bool{}
	for _, r := range s.list {
		b, isSecret := policy.SecretIn(r.Entry)
		if !isSecret || r.Example || r.Guard == Denied || b.Port != 0 || s.notOnlyHTTPS[b.Host] {
			continue
		}
		// An entry that names a method or a path there takes that grant away.
		whole := reach.Entry(toolOf[action.Net], "domain:"+b.Host, "")
		implied[whole] = !slices.ContainsFunc(s.list, func(other Reach) bool {
			return other.Entry != whole && strings.HasPrefix(other.Entry, toolOf[action.Net]) && strings.Contains(other.Entry, b.Host)
		})
	}
	isImplied := func(r Reach) bool {
		return implied[r.Entry] && r.From != FromDeclaration && r.Guard != Denied && r.Guard != Unguarded
	}
	s.list, s.lacking = slices.DeleteFunc(s.list, isImplied), slices.DeleteFunc(s.lacking, isImplied)
}
