package flow

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/clawguard/clawguard/internal/verify/use"
)

// request reports the URLs that a call requests.
func (p *program) request(c call) { p.reach(c, p.requested(c)) }

func (p *program) requested(c call) (all []value) {
	for _, target := range p.subject(c) {
		urls := []value{target}
		if target.is(Dict) {
			if urls = p.field(target, "url uri"); len(urls) == 0 {
				urls = p.address(cmp.Or(c.rule.Gives, "http"), p.field(target, "hostname host"), p.field(target, "port"))
				urls = p.combine(urls, p.field(target, "path"), joinPath)
			}
		}
		bases := p.option(c, "baseURL prefixUrl")
		if len(bases) == 0 {
			bases = []value{c.callee}
		}
		all = append(all, p.combine(bases, urls, resolveURL)...)
	}
	return all
}

// connect reports a socket as a URL.
func (p *program) connect(c call) {
	scheme := cmp.Or(c.rule.Gives, "http")
	for _, v := range p.subject(c) {
		hosts, ports := []value{v}, p.next(c, "port")
		switch {
		case v.is(Dict):
			hosts, ports = p.field(v, "hostname host"), p.field(v, "port")
			if paths := p.field(v, "path"); len(hosts) == 0 && len(paths) > 0 {
				p.reportEach(use.Write, c, paths)
				continue
			}
		case len(v.items) > 1:
			hosts, ports = inherit(v.items[:1], v), v.items[1:2]
		case strings.HasPrefix(v.text, "/"):
			p.reportEach(use.Write, c, hosts)
			continue
		case c.rule.Do == Dial:
			hosts, ports = ports, hosts
		}
		if c.rule.Do == Dial && (len(hosts) == 0 && !v.blank() || len(hosts) > 0 && hosts[0].is(Func)) {
			hosts = []value{{text: "localhost"}}
		}
		p.reach(c, p.address(scheme, hosts, ports))
	}
}

// address builds URLs. A port that is not known is left out.
func (p *program) address(scheme string, hosts, ports []value) []value {
	return p.combine(hosts, ports, func(host, port value) value {
		if strings.Count(host.text, ":") > 1 && !strings.HasPrefix(host.text, "[") {
			host.text = "[" + host.text + "]"
		}
		if port.text != "" && strings.Trim(port.text, "0123456789") == "" {
			host.text += ":" + port.text
		}
		return value{text: scheme + "://" + host.text}
	})
}

func (p *program) reach(c call, urls []value) {
	for _, v := range urls {
		switch {
		case strings.HasPrefix(v.text, hole):
			p.unknownHosts = append(p.unknownHosts, c.line(v))
			p.report(use.Reach, c.line(v), v.text)
		case strings.HasPrefix(v.text, "file://"):
			p.report(use.Read, c.line(v), strings.TrimPrefix(v.text, "file://"))
		case strings.HasPrefix(v.text, use.Here):
			p.report(use.Read, c.line(v), v.text)
		case !strings.HasPrefix(v.text, "data:"):
			p.report(use.Reach, c.line(v), v.text)
		}
	}
}

// namesBaseURL reports whether a variable is named as that of an API's address.
func namesBaseURL(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "base") || strings.Contains(name, "api") || strings.Contains(name, "endpoint")
}

// reportBaseURL takes requests to an unknown host to go to the file's base URL
// too, if its base URLs all have one host.
func (p *program) reportBaseURL() {
	if len(p.unknownHosts) == 0 {
		return
	}
	base, host := "", ""
	for _, n := range p.bases {
		for _, v := range p.values(n) {
			u, err := url.Parse(v.text)
			if err != nil || u.Host == "" || !strings.HasPrefix(u.Scheme, "http") || u.Host == host {
				continue
			}
			if host != "" {
				return
			}
			base, host = strings.TrimSuffix(v.text, "/"), u.Host
		}
	}
	if base != "" {
		for _, line := range p.unknownHosts {
			p.report(use.Reach, line, base+"/"+hole)
		}
	}
}
