package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/verify/use"
)

// A guess is a call that a sentence asks for, or that a well-known client makes out of
// sight. Guesses are listed and drafted as reach, and never set a verdict.

var (
	urlInText = pattern("https?://[^\\s<>\"'`)\\]|*]+")
	mcpTool   = pattern(`\bmcp__[A-Za-z0-9][\w-]*\w`)
	mcpServer = pattern(`\b(?:[Uu]se|[Uu]sing|via|through) (?:either )?the ([A-Z][A-Za-z0-9]+) MCP\b`)
	// asksToFetch matches the words that make a later URL more than a link.
	asksToFetch = pattern(`(?i:\b(fetch|fetches|fetching|web_?fetch|download|downloads|retrieve|scrape|poll|upload|endpoint|base url|api base)\b)|` +
		`\b(GET|POST|PUT|PATCH|DELETE)\b|(?i:\b(call|query|load|read|request|(post|send|submit)\b.* to|(read|load|pull|get)\b.* from)\b\W*$)`)
	mereLink    = pattern(`(?i)\b(see|docs? (is |are )?at|documentation|guide|more|sign up|install|keys?|tokens?|account)\b`)
	setVariable = pattern("(?i:\\b(?:set|export|requires?|needs?|uses?|reads?)\\b)[^.`]*`\\$?([A-Z][A-Z0-9_]+)[`=]")
	installs    = pattern(`^(\w+ ){1,2}(install|add|i) \S|^(npx|uvx|bunx) \S`)
	toolHeading = pattern(`(?i)^#+\s*(allowed|blocked) tools`)

	namedURL  = pattern(`(?im)^[^#/*\n]*(?:url|uri|base|endpoint|api|host)\w*["']?\s*(?::\s*\w+\s*)?[=:][^#\n]*?(https?://[\w.-]+\.[a-z]{2,})`)
	listens   = pattern(`HTTPServer|http\.server|socketserver|createServer|\.listen\(|\.bind\(\(|\.serve\(|\buvicorn\b|\bapp\.run\(`)
	launches  = pattern(`(?m)\bPopen\(|\bspawn\(|\bnohup\b|[^&]&\s*$`)
	importing = pattern(`(?m)^\s*(?:import|from)\s+([\w.]+)|(?:from|require\()\s*["']([@\w/.-]+)["']`)
)

// clients are the programs and packages that choose their own host, and read their own secret,
// besides those of [secret.Services].
var clients = append(agentClients(), []client{
	{"glab", "", "gitlab.com", "GITLAB_TOKEN"},
	{"", "google.generativeai", "generativelanguage.googleapis.com", "GEMINI_API_KEY"}, // its gRPC may not trust the sandbox's proxy
}...)

type client struct {
	programs, packages programs.Set
	host               string
	secrets            programs.Set
}

// agentClients are the agent hosts that call their maker's model.
func agentClients() (agents []client) {
	for _, h := range all.Hosts {
		if h.ModelHost != "" {
			agents = append(agents, client{programs.Set(strings.Join(h.Protected.Programs, " ")), "", h.ModelHost, programs.Set(h.ModelKey)})
		}
	}
	return agents
}

func (f *found) guess(at place, tool string, actions ...action.Action) {
	if f.spend(at, 0, 1) {
		f.guesses = append(f.guesses, call{place: at, tool: tool, actions: actions})
	}
}

func (f *found) guessURL(at place, url string) { f.guess(at, toolOf[action.Net], request(url)) }

func (f *found) guessSecret(at place, name string) {
	f.guess(at, toolOf[action.Exec], action.Action{Kind: action.Exec, Role: action.Variable, Target: name})
}

// sentences reads what a line of prose asks for in words.
func (f *found) sentences(at place, line string) {
	text := strings.TrimSpace(line)
	if strings.HasPrefix(text, "#") {
		f.inToolList = toolHeading().MatchString(text)
	}
	if text == "" || f.inToolList {
		return
	}
	f.fetches(at, text)
	if strings.HasSuffix(strings.TrimRight(text, "*"), ":") {
		f.leadIn = text
	} else if !strings.Contains(text, "://") {
		f.leadIn = ""
	}
	f.namedTools(at, text)
	if !strings.Contains(text, "MCP") && !strings.Contains(text, "_") {
		return
	}
	for _, m := range mcpServer().FindAllStringSubmatchIndex(text, -1) {
		if !isNegated(text[:m[0]]) {
			f.guess(at, "mcp__"+strings.ToLower(text[m[2]:m[3]]))
		}
	}
	for _, m := range setVariable().FindAllStringSubmatchIndex(text, -1) {
		if !isNegated(text[:m[2]]) {
			f.guessSecret(at, text[m[2]:m[3]])
		}
	}
}

// guessInstall reads a code span that installs packages, as in a list of dependencies, though nothing says to run it.
func (f *found) guessInstall(at place, before, span string) {
	if !installs().MatchString(span) || isNegated(before) || f.inToolList {
		return
	}
	if actions, err := f.readShell(at, f.withPlaceholders(span)); err == nil && len(actions) > 0 {
		f.guess(at, toolOf[action.Exec], actions...)
	}
}

func (f *found) namedTools(at place, text string) {
	if !strings.Contains(text, "mcp__") || f.inToolList {
		return
	}
	for _, m := range mcpTool().FindAllStringIndex(text, -1) {
		if name := text[m[0]:m[1]]; !isNegated(text[:m[0]]) {
			if strings.HasSuffix(name, "_") { // it goes on as a wildcard or a placeholder
				name += "*"
			}
			f.guess(at, name)
		}
	}
}

// fetches reads the URLs in a line that its own words, or those that lead in to it, say to fetch.
func (f *found) fetches(at place, text string) {
	if !strings.Contains(text, "://") {
		return
	}
	for _, m := range urlInText().FindAllStringIndex(text, -1) {
		before := lastSentence(text[:m[0]])
		if i := strings.LastIndexByte(before, '['); i >= 0 && strings.HasSuffix(before, "](") {
			before = before[:i]
		}
		if strings.Trim(before, " \t-*+>`<.0123456789") == "" {
			before = lastSentence(f.leadIn)
		}
		verbs := asksToFetch().FindAllStringIndex(before, -1)
		if verbs == nil || isNegated(before) || mereLink().MatchString(before[verbs[len(verbs)-1][1]:]) && !strings.Contains(strings.ToLower(before), "fetch") {
			continue
		}
		url := strings.TrimRight(text[m[0]:m[1]], ".,;:!?")
		if i := strings.IndexAny(url, "{$"); i >= 0 {
			url = url[:i] + use.Hole
		}
		f.guessURL(at, url)
	}
}

// lastSentence returns the end of some text, no further back than a long sentence.
func lastSentence(text string) string {
	const longest = 300
	text = text[max(0, len(text)-longest):]
	return text[max(strings.LastIndex(text, ". "), strings.LastIndex(text, "; "))+1:]
}

// isNegated reports whether the sentence that some text ends in says not to do something.
func isNegated(before string) bool {
	words := strings.FieldsFunc(strings.ToLower(lastSentence(before)), func(c rune) bool { return strings.ContainsRune(" \t*_:,()", c) })
	const near = 6
	return slices.ContainsFunc(words[max(0, len(words)-near):], func(word string) bool { return slices.Contains(negativeWords, word) })
}

// guessFromCode reads a file of code for what its calls, which are given, do not show.
func (f *found) guessFromCode(name, text string, calls []call) {
	lineAt := func(offset int) place { return place{name, 1 + strings.Count(text[:offset], "\n")} }
	computed, local := false, false
	for _, c := range calls {
		for _, a := range c.actions {
			computed = computed || a.Kind == action.Net && a.Unknown && a.Role != action.Mention
			local = local || a.Kind == action.Net
			if len(a.Argv) > 0 && c.file == name {
				f.guessClient(c.plus(int(a.Line)), path.Base(a.Argv[0].Text), "")
				if a.Role == action.Direct {
					f.guessLogin(c.plus(int(a.Line)), a.Argv)
				}
			}
		}
	}
	if len(text) > maxNeedsSize {
		return // a bundle holds much that the skill never uses
	}
	for _, m := range importing().FindAllStringSubmatchIndex(text, -1) {
		start, end := max(m[2], m[4]), max(m[3], m[5])
		imported := text[start:end]
		if strings.HasPrefix(text[start:], "google import genai") {
			imported = "google.genai"
		}
		f.guessClient(lineAt(start), "", imported)
	}
	if computed {
		for _, m := range namedURL().FindAllStringSubmatchIndex(text, -1) {
			if line := strings.ToLower(text[m[0]:m[1]]); !strings.Contains(line, "schema") && !strings.Contains(line, "namespace") {
				f.guessURL(lineAt(m[2]), text[m[2]:m[3]]+"/"+use.Hole)
			}
		}
	}
	f.listening = f.listening || listens().MatchString(text)
	f.launching[name] = local && launches().MatchString(text)
}

func (f *found) guessClient(at place, program, imported string) {
	for i := range secret.Services {
		if service := &secret.Services[i]; service.Packages.Has(imported) {
			variable, _, _ := strings.Cut(string(service.Variables), " ")
			f.imports[service] = append(f.imports[service], at.file)
			f.guessURL(at, "https://"+service.Host+"/"+use.Hole)
			f.guessSecret(at, variable)
		}
	}
	for _, client := range clients {
		if client.programs.Has(program) || client.packages.Has(imported) {
			f.guessURL(at, "https://"+client.host+"/"+use.Hole)
			for name := range client.secrets.All() {
				f.guessSecret(at, name)
			}
		}
	}
}

// isOwnServer reports whether a step of some code connects to a server that the skill's code
// starts. The sandbox has a loopback of its own for that.
func (f *found) isOwnServer(file string, step *policy.Step) bool {
	p := step.Protection
	launches, isCode := f.launching[file]
	return isCode && p != nil && len(p.Reach) > 0 && p.Reach[0].Kind == reach.Loopback && (f.listening || launches)
}
