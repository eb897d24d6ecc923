package shell

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
)

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func isWebURL(text string) bool {
	return text != "" && text[0]|0x20 == 'h' && (hasPrefixFold(text, "http://") || hasPrefixFold(text, "https://"))
}

// fileURL returns the path in a file: URL.
func fileURL(text string) (string, bool) {
	if !hasPrefixFold(text, "file:/") {
		return "", false
	}
	file := text[len("file:"):]
	if rest, ok := strings.CutPrefix(file, "//"); ok {
		_, file, _ = strings.Cut(rest, "/")
		file = "/" + file
	}
	if end := strings.IndexAny(file, "?#"); end >= 0 {
		file = file[:end]
	}
	if decoded, err := url.PathUnescape(file); err == nil && !strings.Contains(file, "%00") {
		file = decoded
	}
	return file, true
}

// url records a URL that has a scheme.
func (r *reader) url(text string, role action.Role) {
	a := action.Action{Kind: action.Net, Role: role, Target: text}
	scheme, rest, _ := strings.Cut(text, "://")
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	if host, port, ok := strings.Cut(authority, ":\x00"); ok && known(host) && isPort(host, "\x00"+port) {
		// Only the port is unknown.
		authority, text = host, scheme+"://"+host+"/"+someText
	}
	// Programs disagree on whether a backslash ends the host.
	if known(scheme) && known(authority) && !strings.Contains(authority, `\`) {
		a.Target, _, a.Partial = strings.Cut(text, "\x00")
		r.emit(a)
		if role == action.Operand && isSplit(text) && mayInjectOption(text) {
			r.emit(action.Action{Kind: action.Net, Role: role, Target: describe(text), Unknown: true})
		}
		return
	}
	if role == action.Operand {
		a.Target, a.Unknown = describe(text), true
		r.emit(a)
	}
	// What is known of the host is still held against blocks.
	if start, h, _, _ := cutHole(authority); known(scheme) && (start != "" || h.guess != "") {
		hosts := []string{strings.TrimSuffix(cmp.Or(start, h.guess), ":")}
		if strings.Contains(start, `\`) {
			hosts = append(hosts, strings.ReplaceAll(start, `\`, ""))
		}
		for _, host := range hosts {
			if !isWebURL(host) {
				host = scheme + "://" + host
			}
			r.emit(action.Action{Kind: action.Net, Role: action.Mention, Target: host, Partial: true})
		}
	}
}

// withLoginNamed spells a URL of which only the login is unknown, if the line cannot steer that to end the host early.
func withLoginNamed(url string) (string, bool) {
	if known(url) || !isWebURL(url) {
		return "", false
	}
	_, rest, _ := strings.Cut(url, "://")
	login, place, _ := strings.Cut(rest, "@")
	plain := !strings.ContainsAny(knownPart(login), `/?#@\ `) && holes(login)&computed == 0 && !strings.Contains(login, "*")
	return describe(url), plain && place != "" && known(place)
}

// isPort reports whether some unknown text after a host's colon is only a port. On this machine, a variable is taken for one.
func isPort(host, text string) bool {
	_, h, rest, _ := cutHole(text)
	isLocal := host == "localhost" || host == "127.0.0.1" || host == "0.0.0.0" || host == "[::1]"
	return strings.Trim(knownPart(text), "0123456789") == "" && (holes(text)&^split == number || isLocal && rest == "" && isFromEnvironment(h))
}

// reach records a URL that a downloader is given, which may lack its scheme.
func (r *reader) reach(text string) {
	if text == "" {
		return
	}
	scheme, rest, ok := strings.Cut(text, ":/")
	if !ok || !known(scheme) && scheme[0] != 0 || strings.ContainsAny(scheme, "/?#@.") {
		scheme, rest = "http", text
	}
	r.url(scheme+"://"+strings.TrimLeft(rest, "/"), action.Operand)
}

func (r *reader) download(a *arguments) {
	dir, _ := a.value("into")
	save := func(name string) {
		if dir != "" && name != "-" && r.spend(len(dir)/bytesPerStep) {
			name = under(dir, strings.TrimPrefix(name, "/"))
		}
		r.file(name, writing)
	}
	globbing := a.has("globbing") && !a.has("no-globbing")
	targets := a.operands
	for _, o := range a.options {
		switch o.effect {
		case "url":
			targets = append(targets[:len(targets):len(targets)], o.value)
		case "output":
			if globbing && strings.Contains(o.value, "#") {
				o.value = strings.ReplaceAll(o.value, "#", someText)
			}
			save(o.value)
		case "document":
			r.file(o.value, writing)
		case "upload":
			for _, name := range r.urlGlob(o.value, globbing) {
				if name != "." {
					r.file(name, reading)
				}
			}
		default:
			r.requestOption(o)
		}
	}
	saves := a.has("remote-name") && !a.has("document") && !a.has("no-file")
	serverNames, uploads := a.has("server-name"), a.has("upload")
	for _, target := range targets {
		for _, text := range r.urlGlob(target, globbing) {
			file, local := fileURL(text)
			if local {
				r.path(file, reading)
			} else {
				r.reach(text)
			}
			if local && uploads {
				r.path(file, writing)
			}
			if saves && serverNames {
				save(someText)
			} else if saves {
				save(remoteName(text))
			}
		}
	}
}

// requestOption records the files and hosts that an option of curl or wget names.
func (r *reader) requestOption(o given) {
	switch o.effect {
	case "data":
		if file, ok := strings.CutPrefix(o.value, "@"); ok {
			r.file(file, reading)
		} else if _, rest, ok := strings.Cut(o.value, "%output{"); ok {
			file, _, _ = strings.Cut(strings.TrimPrefix(rest, ">>"), "}")
			r.path(file, writing)
		}
	case "named-data":
		if name, file, ok := strings.Cut(o.value, "@"); ok && !strings.Contains(name, "=") {
			r.file(file, reading)
		} else if variable, ok := strings.CutPrefix(name, "%"); ok {
			r.noteGuardVariable(variable[:nameLength(variable)])
		}
	case "form":
		if _, value, _ := strings.Cut(o.value, "="); strings.HasPrefix(value, "@") || strings.HasPrefix(value, "<") {
			for part := range strings.SplitSeq(value[1:], ",") {
				file, _, _ := strings.Cut(part, ";")
				r.file(strings.Trim(file, `"`), reading)
			}
		}
	case "cookie":
		if !strings.Contains(o.value, "=") {
			r.file(o.value, reading)
		}
	case "netrc":
		r.path(under(r.ctx.Home, ".netrc"), reading)
	case "proxy":
		if _, host, ok := strings.Cut(o.value, "://"); ok && !isWebURL(o.value) {
			o.value = host
		}
		r.reach(o.value)
	case "route":
		if parts := strings.SplitN(o.value, ":", 3); len(parts) == 3 {
			for address := range strings.SplitSeq(parts[2], ",") {
				if strings.Count(address, ":") > 1 && address[0] != '[' {
					address = "[" + address + "]"
				}
				if !strings.HasPrefix(address, ":") {
					r.reach(strings.TrimSuffix(address, ":"))
				}
			}
		} else if !known(o.value) {
			r.reach(someText)
		}
	case "socket":
		r.path(o.value, writing)
		r.reach("localhost")
	case "command":
		if key, value, _ := strings.Cut(o.value, "="); strings.Contains(strings.ToLower(key), "proxy") && strings.Contains(value, ":") {
			r.reach(strings.TrimSpace(value))
		} else if strings.TrimSpace(key) != "robots" {
			r.requestOption(given{"opaque", strings.TrimSpace(value)})
		}
	case "opaque":
		r.file(o.value, reading)
		r.reach(someText)
		r.path(someText, writing)
	case "more":
		r.reach(someText)
	}
}

// remoteName returns the name under which a download is saved.
func remoteName(text string) string {
	if end := strings.IndexAny(text, "?#"); end >= 0 {
		text = text[:end]
	}
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	if known(text) && (!strings.Contains(text, "/") || strings.HasSuffix(text, "/")) {
		return "index.html"
	}
	return path.Base(text)
}

// urlGlob expands curl's {a,b}, and leaves a hole for each [1-9].
func (r *reader) urlGlob(text string, globbing bool) (out []string) {
	if !globbing || !strings.ContainsAny(text, "{[") {
		return []string{text}
	}
	var ranged strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "[")
		inside, after, closed := strings.Cut(rest, "]")
		if !closed {
			break
		}
		if first, _, ok := strings.Cut(inside, "-"); ok {
			ranged.WriteString(before + first + someText)
		} else {
			ranged.WriteString(before + "[" + inside + "]")
		}
		text = after
	}
	// To curl a set of one is a set too, so the braces that are left are dropped.
	text = ranged.String() + text
	for _, choice := range r.choices(text) {
		out = append(out, strings.NewReplacer("{", "", "}", "").Replace(choice))
	}
	return out
}

// remoteOrPath records an operand of rsync or scp, which may be host:path.
func (r *reader) remoteOrPath(name string, how access) {
	if host := remoteHost(name); host != "" {
		r.url("http://"+host+"/", action.Operand)
	} else {
		r.path(name, how)
	}
}

// remoteHost returns the host in an operand of scp or rsync, or "" if it is a path.
func remoteHost(name string) string {
	host, _, remote := strings.Cut(strings.TrimPrefix(name, "rsync://"), ":")
	if strings.HasPrefix(name, "rsync://") || strings.HasPrefix(name, "scp://") {
		_, host, _ = strings.Cut(name, "://")
		host, _, remote = strings.Cut(host+"/", "/")
	} else if end := strings.Index(name, "]:"); end > 0 {
		host = name[:end+1]
	}
	if !remote || host == "" || strings.Contains(host, "/") {
		return ""
	}
	return host
}
