package cli

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/auditview"
	"github.com/clawguard/clawguard/internal/drill/scenario"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/install"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/packs"
	"github.com/clawguard/clawguard/internal/session"
	"github.com/clawguard/clawguard/internal/snapshot"
	"github.com/clawguard/clawguard/internal/suggest"
	"github.com/clawguard/clawguard/internal/team"
)

// addCompletions says what may follow each command and flag. No completion asks
// the network, or writes to the home.
func (a *app) addCompletions(root *cobra.Command) {
	names, ids, members := a.fromHome(knownNames), a.fromHome(knownIDs), a.fromHome(memberNames)
	skills := orFolders(names)
	scenarios := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		all, _ := scenario.Builtin() // they load, as a test holds
		return namesOf(all, func(s *scenario.Scenario) string { return s.Name }), cobra.ShellCompDirectiveDefault
	}
	// A command that is not listed takes nothing that can be completed.
	byCommand := map[string]cobra.CompletionFunc{
		"init": folders, "audit bundle": first(folders, nothing), "lint": folders, "publish": folders, "verify": skills, "revoke": first(names, nothing),
		"inspect": first(skills, nothing), "check": first(skills, nothing), "run": first(skills, files), "diff": skills, "update": names,
		"remove": first(orFolders(ids), nothing),
		"add": first(func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if cmd.Flags().Changed("link") {
				return folders(cmd, args, typed)
			}
			return names(cmd, args, typed)
		}, nothing),
		"adopt":           orFolders(a.fromHome(foundIDs)),
		"allow":           first(a.fromHome(waitingCodes), nothing),
		"grant":           first(orFolders(ids), nothing),
		"secret":          first(a.fromHome(chosenSecrets), nothing),
		"setup":           first(oneOf(all.Names()...), nothing),
		"policy init":     first(oneOf(namesOf(packs.All(), func(p packs.Pack) string { return p.Name })...), nothing),
		"session release": first(a.fromHome(activeIDs), nothing), "mcp accept": first(a.fromHome(pinnedServers), nothing), "drill": scenarios,
		"hub invite": members, "hub token": first(members, nothing), "hub remove": first(members, nothing), "hub role": first(members, oneOf(team.Roles...)), "join": nothing,
		"hub backup": first(folders, nothing), "hub restore": first(folders, nothing), "hub repair": first(files, nothing), "policy publish": first(files, nothing),
		"policy test": files, "policy lint": files, "policy import": files, "policy allow": files, "key import": files, "replay": files, "mcp": files,
	}
	// A flag is found by its command and name, else by its name, else by the word that its help gives its value.
	byFlag := map[string]cobra.CompletionFunc{
		"--except": a.fromHome(foundIDs), "add --skill": nothing, "suggest --skill": ids, "audit list --skill": ids, "audit export --skill": ids, "drill --print": scenarios,
		"--skill": skills, "--network": a.fromHome(func(s *config.Settings) []string { return s.Networks }),
		"--session": a.fromHome(sessionIDs), "--source": oneOf(policy.Sources...), "--reason": oneOf(auditview.Reasons...),
		"--mode": oneOf(policy.Strict, policy.Permissive, policy.Audit, policy.Debug), "--as": oneOf(suggest.Policy, suggest.Declaration),
		"--format": oneOf("jsonl", "csv"), "--native": oneOf("on", "off"), "--action": oneOf("shell.execute", "fs.read", "fs.write", "net.http"),
		"--role": oneOf(team.Roles...), "folder": folders, "file": files, "path": files,
	}
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		path := strings.TrimPrefix(cmd.CommandPath(), root.Name()+" ")
		if complete := byCommand[path]; complete != nil {
			cmd.ValidArgs, cmd.ValidArgsFunction = nil, complete
		}
		register := func(flag *pflag.Flag) {
			value, _ := pflag.UnquoteUsage(flag)
			for _, key := range []string{path + " --" + flag.Name, "--" + flag.Name, value} {
				if complete := byFlag[key]; complete != nil {
					_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // the first stands
				}
			}
		}
		cmd.Flags().VisitAll(register)
		cmd.PersistentFlags().VisitAll(register)
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	walk(root)
}

var (
	nothing = cobra.NoFileCompletions
	files   = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	folders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// first completes the first argument in one way, and the rest in another.
func first(complete, rest cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return rest(cmd, args, typed)
		}
		return complete(cmd, args, typed)
	}
}

func oneOf[T ~string](values ...T) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(typed, namesOf(values, func(value T) string { return string(value) }))
	}
}

func (a *app) fromHome(list func(*config.Settings) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		settings, err := config.Load(a.options)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return offer(typed, list(settings))
	}
}

// orFolders adds the folders here, each with the slash that makes it one as a SKILL.
func orFolders(names cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if snapshot.IsFolder(typed) {
			return folders(cmd, args, typed)
		}
		var here []string
		entries, _ := os.ReadDir(".") // the names are still of use
		for _, entry := range entries {
			if entry.IsDir() && (typed != "" || entry.Name()[0] != '.') {
				here = append(here, entry.Name()+"/")
			}
		}
		words, directive := names(cmd, args, typed)
		if len(words) == 0 {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		here, _ = offer(typed, here)
		return append(words, here...), directive
	}
}

// offer keeps the words that start as typed. Others chose some of them, so it
// leaves out any that a shell or a terminal could take for more than a word.
func offer(typed string, words []string) ([]string, cobra.ShellCompDirective) {
	words = slices.DeleteFunc(words, func(word string) bool {
		return word == "" || !strings.HasPrefix(word, typed) || strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:@/+", r)
		})
	})
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}

func namesOf[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

// knownNames lists the skills that the home has published, installed or used, and its team's, as briefly as each can be named.
func knownNames(settings *config.Settings) []string {
	names, withID := snapshot.NewStore(settings).Names(), map[string]int{}
	for _, name := range names {
		withID[snapshot.Ref{Name: name}.SkillID()]++
	}
	state, _, _ := hubclient.NewMember(settings.Home).Known() // without it, those that the home has used
	for id := range state.Skills {
		names = append(names, id+"."+team.Parent)
	}
	return namesOf(names, func(name string) string {
		if id := (snapshot.Ref{Name: name}).SkillID(); snapshot.IsAdopted(name) && withID[id] == 1 {
			return id
		}
		return shortName(settings, name)
	})
}

// foundIDs names the skills and plugins that a host would load here.
func foundIDs(settings *config.Settings) []string {
	found, err := connection{settings: settings}.search()
	if err != nil {
		return nil
	}
	return namesOf(found.Items, install.IDOf)
}

func knownIDs(settings *config.Settings) []string {
	published := namesOf(snapshot.NewStore(settings).Names(), func(name string) string { return snapshot.Ref{Name: name}.SkillID() })
	return append(published, activeIDs(settings)...)
}

func activeIDs(settings *config.Settings) (ids []string) {
	sessions, _ := session.Files{Home: settings.Home}.List() // those that can be read
	for _, session := range sessions {
		for _, skill := range session.Skills {
			ids = append(ids, skill.ID)
		}
	}
	return ids
}

func sessionIDs(settings *config.Settings) []string {
	sessions, _ := session.Files{Home: settings.Home}.List() // those that can be read
	return namesOf(sessions, func(s *session.Session) string { return s.ID })
}

func pinnedServers(settings *config.Settings) (names []string) {
	entries, _ := os.ReadDir(settings.Home.Path("mcp")) // there may be none
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	return names
}
