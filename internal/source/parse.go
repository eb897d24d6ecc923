package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/filename"
)

const spellings = "write OWNER/REPO[/PATH][#REF], a git URL (https://, ssh://, git@HOST:PATH or file:///), or a site's https:// address"

var (
	// notSource matches a folder's path, and a skill's name with or without a version.
	notSource = regexp.MustCompile(`^([./\\~]|[A-Za-z]:([/\\]|$)|[^/:]*$)`)
	scpStyle  = regexp.MustCompile(`^((?:\w[\w.-]*@)?\w[\w.-]*:)([\w/~][^:]*)$`)
	// A user, a host or a path that ssh is given can neither be an option nor hold a shell's characters.
	plainName = regexp.MustCompile(`^\w[\w.-]*$`)
	sshPath   = regexp.MustCompile(`^[\w/~][\w./~+ -]*$`)

	// insideRepository matches a repository's path, a folder in it and a skill's name.
	insideRepository = regexp.MustCompile(`^(.+?\.git)(/.*?)?(?:@([^/@]+))?$`)
	azurePage        = regexp.MustCompile(`^.*/_git/[^/]+$`)
	wellKnownPage    = regexp.MustCompile(`^(.*?)/\.well-known/(?:agent-)?skills(?:/index\.json|/([^/]+)(?:/SKILL\.md)?)?$`)
)

// prefixes are the short forms of forges' addresses.
var prefixes = map[string]string{"github": "https://github.com/", "gitlab": "https://gitlab.com/"}

// forgePage is a kind of web page of a forge. It has no host if anyone may run that forge's software.
type forgePage struct {
	host string
	path *regexp.Regexp
}

var forgePages = []forgePage{
	{"", regexp.MustCompile(`^(?P<repo>/.+?)/-/(?:tree|blob)/(?P<ref>[^/]+)(?P<path>/.*)?$`)},
	{"gitlab.com", regexp.MustCompile(`^(?P<repo>/[^/]+/[^@]+?)(?:\.git(?P<path>/.*?)?)?(?:@(?P<skill>[^/@]+))?$`)},
	{"", regexp.MustCompile(`^(?P<repo>/[^/]+/[^/]+)/(?:tree|blob|src/(?:branch|tag|commit))/(?P<ref>[^/]+)(?P<path>/.*)?$`)},
	{"bitbucket.org", regexp.MustCompile(`^(?P<repo>/[^/]+/[^/]+)(?:/src/(?P<ref>[^/]+)(?P<path>/.*)?)?$`)},
	{"github.com", regexp.MustCompile(`^(?P<repo>/[\w.-]+/[\w.-]+)(?P<path>/.*?[^/])??(?:@(?P<skill>[^/@]+))?$`)},
}

// Parse reads a source as a user types it. For a skill's name, or a path that starts as a
// folder's does, the error is [ErrNotSource]. Two names with a slash between them are taken for
// a repository on GitHub, so a caller that also takes folders looks for one first.
func Parse(text string) (Source, error) {
	text = strings.TrimSpace(text)
	if notSource.MatchString(text) {
		return Source{}, ErrNotSource
	}
	s, err := parse(text)
	if err == nil {
		err = s.checkParts()
	}
	// What is stored must mean the same when it is read again.
	if again, _ := parse(s.URL); err == nil && (again.URL != s.URL || again.Path != "" || again.Ref != "" || again.Skills != nil) {
		err = errors.New(spellings)
	}
	if err != nil {
		return Source{}, fmt.Errorf("%.200q cannot be a source: %w", withoutCredentials(text), err)
	}
	return s, nil
}

func parse(text string) (s Source, err error) {
	if !isPrintable(text) {
		return s, errors.New("it is too long, or has a hidden character")
	}
	address, fragment, _ := strings.Cut(text, "#")
	address = expand(address)
	if strings.Contains(address, "://") {
		s, err = parseURL(address)
	} else {
		s, err = parseSCP(address)
	}
	if err != nil {
		return s, err
	}
	if filename.IsSkillFile(path.Base(s.Path)) {
		s.Path, _ = path.Split(s.Path)
	}
	s.Path = strings.Trim(s.Path, "/")

	// A page's own ref wins, as its fragment is then a place on the page.
	ref, skill, _ := strings.Cut(fragment, "@")
	if s.Ref = cmp.Or(s.Ref, unescape(ref)); fullCommit.MatchString(strings.ToLower(s.Ref)) {
		s.Ref = strings.ToLower(s.Ref)
	}
	s.choose(unescape(skill))
	return s, nil
}

func (s *Source) choose(skill string) {
	if skill != "" {
		s.Skills = []string{skill}
	}
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// expand turns a short form into a URL.
func expand(address string) string {
	prefix, rest, hasColon := strings.Cut(address, ":")
	first, _, _ := strings.Cut(address, "/")
	switch {
	case hasColon && prefixes[prefix] != "":
		return prefixes[prefix] + rest
	case hasColon:
		return address
	case strings.Contains(first, "."): // no owner on GitHub has a dot
		return "https://" + address
	}
	return prefixes["github"] + address
}

func parseSCP(address string) (s Source, err error) {
	m := scpStyle.FindStringSubmatch(address)
	if m == nil {
		return s, errors.New(spellings)
	}
	repository := s.cutInside(strings.TrimRight(m[2], "/"))
	if !sshPath.MatchString(repository) || !strings.Contains(m[1], "@") && !strings.HasSuffix(repository, ".git") {
		return s, errors.New(spellings)
	}
	s.URL = m[1] + repository
	return s, nil
}

// cutInside takes the folder and the skill that follow ".git", and returns the repository's path.
func (s *Source) cutInside(p string) string {
	m := insideRepository.FindStringSubmatch(p)
	if m == nil {
		return p
	}
	s.Path = m[2]
	s.choose(m[3])
	return m[1]
}

func parseURL(address string) (s Source, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" || !isPrintable(u.Path) {
		return s, errors.New(spellings)
	}
	plain := url.URL{Scheme: strings.TrimPrefix(u.Scheme, "git+"), Host: strings.ToLower(u.Host), Path: strings.TrimRight(u.Path, "/")}
	_, notIP := netip.ParseAddr(u.Hostname())
	hasHost := plainName.MatchString(u.Hostname()) || notIP == nil && !strings.Contains(u.Host, "%")
	switch {
	case plain.Scheme == "file":
		if u.Host != "" || u.User != nil || plain.Path == "" || strings.HasPrefix(plain.Path, "//") || strings.Contains(plain.Path, `\`) {
			return s, errors.New("a repository on this machine is written file:///ABSOLUTE/PATH")
		}
		plain.Path = s.cutInside(plain.Path)
	case plain.Scheme == "ssh" && hasHost:
		plain.Host, plain.Path = u.Host, s.cutInside(plain.Path) // the user's ssh settings match a host by its case
		if _, hasPassword := u.User.Password(); hasPassword || !sshPath.MatchString(plain.Path) || u.User != nil && !plainName.MatchString(u.User.Username()) {
			return s, errors.New("write ssh://USER@HOST/PATH, in plain characters and with no password")
		}
		plain.User = u.User
	case hasHost && (plain.Scheme == "https" || plain.Scheme == "http" && isLoopback(u)):
		s.credentials = u.User.String()
		if err := s.readPage(&plain, u.Query()); err != nil {
			return s, err
		}
	case plain.Scheme == "http" || plain.Scheme == "git":
		return s, fmt.Errorf("anyone on the network could change what %s:// sends; use https:// or ssh://", plain.Scheme)
	default:
		return s, errors.New(spellings)
	}
	s.URL = plain.String()
	return s, nil
}

// readPage takes what a web address says of a ref, a folder and a skill, and leaves in u the repository or the site.
func (s *Source) readPage(u *url.URL, query url.Values) error {
	if u.Host == "www.github.com" {
		u.Host = "github.com"
	}
	isForge := slices.ContainsFunc(forgePages, func(page forgePage) bool { return page.host == u.Host })
	if m := wellKnownPage.FindStringSubmatch(u.Path); m != nil && !isForge {
		u.Path = strings.TrimRight(m[1], "/")
		s.choose(m[2])
		return nil
	}
	if azurePage.MatchString(u.Path) {
		// The version is GB, GT or GC, and then a branch, a tag or a commit.
		version := query.Get("version")
		s.Path, s.Ref = query.Get("path"), version[min(2, len(version)):]
		return nil
	}
	for _, page := range forgePages {
		if page.host != "" && page.host != u.Host || !page.path.MatchString(u.Path) {
			continue
		}
		part := func(name string) string { return page.path.ReplaceAllString(u.Path, "${"+name+"}") }
		s.Ref, s.Path, s.refInPath = part("ref"), part("path"), part("ref") != ""
		s.choose(part("skill"))
		u.Path = strings.TrimSuffix(part("repo"), ".git") + ".git"
		return nil
	}
	if isForge {
		return errors.New("it names no repository; " + spellings)
	}
	u.Path = s.cutInside(u.Path)
	return nil
}

func isLoopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
