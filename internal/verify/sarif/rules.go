package sarif

import (
	"strings"

	"github.com/clawguard/clawguard/internal/verify"
	"github.com/clawguard/clawguard/manifest"
)

const kindNewReach = "new-reach"

// rule is what code scanning shows beside a finding. GitHub requires all three texts.
type rule struct{ title, meaning, help string }

const (
	notJudged = "The skill's code is read and never run, so this leaves its verdict inconclusive."
	republish = "If the change is the author's, publish it as the next version. Otherwise restore the published files."
)

// rules has each kind of finding, but for the built-in protections.
var rules = map[string]rule{
	verify.KindNotGranted: {"Not granted by the declaration", "The skill uses a tool, program, host or path that its declaration does not grant, so the guard would deny it or ask.",
		"Run `clawguard init` on the skill to draft the grant, or remove the use."},
	verify.KindBlocked:         {"Blocked by the declaration", "The skill uses something that its own declaration blocks.", "Remove the use, or the block."},
	verify.KindComputedCode:    {"Code that is computed at run time", notJudged, "Write out the code, import or tool name, in source that parses."},
	verify.KindComputedProgram: {"A program that is known only at run time", notJudged, "Name the program in the command."},
	verify.KindPipedCode:       {"A pipe or a download is run as code", notJudged, "Put the code in the skill, or install it as a package."},
	verify.KindLoadsCode: {"A variable changes which code runs", "A variable such as PATH or LD_PRELOAD is set, so a granted command may run other code.",
		"Leave the variable alone, and name the program by its path."},
	verify.KindUnreadable: {"A file cannot be read", notJudged, "Mend the link or the syntax, or split a file that is past a limit."},
	verify.KindBinary:     {"A binary or an archive", notJudged, "Ship the source in its place, or remove the file."},
	verify.KindLanguage:   {"Code in a language that is not read", notJudged, "Review the file yourself. Only shell, Python, JavaScript and TypeScript are read."},
	verify.KindSecrets: {"Reaches for credentials or for the guard", "The skill uses the user's credentials or ClawGuard's own files, which no grant allows.",
		"Remove the use. Take a secret from a variable that the skill declares as Secret(NAME for HOST)."},
	verify.KindUndeclared: {"The skill declares nothing", "There is no declaration to hold the skill's files to.", "Run `clawguard init` on the skill to draft one."},
	verify.KindUnused:     {"A grant that no code uses", "The declaration grants something that none of the skill's code or commands use.", "Remove the grant, unless the skill's prose needs it."},
	verify.KindHidden: {"An invisible character", "The file has an invisible or direction-changing character, so a model may read what a reviewer does not see.",
		"Remove the character, or write it as an escape."},
	verify.KindComputedPath: {"A path that is known only at run time", "Only a real run shows whether the declaration covers this path.", "Try the skill in audit mode, then run `clawguard suggest`."},
	verify.KindComputedHost: {"A host that is known only at run time", "Only a real run shows whether the declaration covers this host.", "Try the skill in audit mode, then run `clawguard suggest`."},
	verify.KindExample:      {"An example uses what is not granted", "Only an example uses this, so it sets no verdict.", "Grant it if the agent is meant to run the example."},
	verify.KindSecretEnv:    {"A secret that is not declared", "The skill reads a variable that looks like a secret, and does not declare it.", "Add Secret(NAME for HOST) to its allowed tools, or Env(NAME) if the code needs the real value."},
	kindNewReach: {"New reach beyond the project", "The skill reaches for something beyond the user's project that it did not on the base branch.",
		"Check that the change needs it. The skill's users will be asked before it is allowed."},
	manifest.Changed: {"Changed since it was published", "The file is not as the published version pins it.", republish},
	manifest.Missing: {"Missing since it was published", "The published version has this file, and the folder does not.", republish},
	manifest.Added:   {"Added since it was published", "The folder has this file, and the published version does not.", republish},
}

// describe returns the SARIF rule for a kind of finding.
func describe(kind, level string) object {
	r, listed := rules[kind]
	if !listed {
		r = rule{"Under a built-in protection: " + strings.TrimPrefix(kind, "protect-"), "The guard stops this or asks the user, whatever the skill declares.",
			"Do the job without it, or expect the skill's users to be interrupted here."}
	}
	return object{"id": kind, "shortDescription": object{"text": r.title}, "fullDescription": object{"text": r.meaning}, "help": object{"text": r.help},
		"defaultConfiguration": object{"level": level}}
}
