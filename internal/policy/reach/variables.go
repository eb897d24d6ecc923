package reach

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clawguard/clawguard/internal/policy/programs"
	"github.com/clawguard/clawguard/internal/secret"
)

// OfVariable returns the reach of reading an environment variable, or of all of them for "*".
func OfVariable(name string) []Reach {
	switch {
	case name == "*":
		return []Reach{{Kind: Secret, Target: "every environment variable", Entry: "Env(*)"}}
	case programs.LooksSecret(name):
		return []Reach{{Kind: Secret, Target: "$" + name, Entry: Entry("Env", name, "")}}
	}
	return nil
}

// These match where a script reads the environment. Their group is the variable, if it names one.
var (
	environmentInJq  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\$ENV|(?:^|[^\w.$"])env)(?:\.(\w+)|$|[^\w:"])`) })
	environmentInAwk = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bENVIRON\b(?:\["(\w+)"\])?`) })
)

// variablesIn returns the reach of the variables that ps prints, or that a script for jq or awk reads.
func variablesIn(c programs.Command) (found []Reach) {
	if c.Name == "ps" && len(c.Argv) > 1 && !strings.HasPrefix(c.Argv[1].Text, "-") && strings.Contains(c.Argv[1].Text, "e") {
		return OfVariable("*") // as in `ps eww`
	}
	reads := environmentInJq
	if programs.Set("awk gawk mawk nawk").Has(c.Name) {
		reads = environmentInAwk
	} else if c.Name != "jq" && c.Name != "gojq" {
		return nil
	}
	scripts := c.Options().Values("--source")
	// The script is the first operand that is not the second value of an option, as in `--arg NAME VALUE`.
	places := c.OperandPlaces()
	isScript := func(at int) bool {
		return at < 3 || !programs.Set("--arg --argjson --slurpfile --rawfile").Has(c.Argv[at-2].Text)
	}
	if i := slices.IndexFunc(places, isScript); i >= 0 {
		scripts = append(scripts, c.Argv[places[i]].Text)
	}
	script := strings.Join(scripts, "\n")
	if !strings.Contains(strings.ToLower(script), "env") { // as for most, which so compile nothing
		return nil
	}
	for _, match := range reads().FindAllStringSubmatch(script, -1) {
		if match[1] == "" {
			return OfVariable("*")
		}
		found = append(found, OfVariable(match[1])...)
	}
	return found
}

// OfSecret is the reach of an entry that binds a secret to a host.
func OfSecret(b secret.Binding, entry string) Reach {
	what := "your secret $" + b.Name
	if b.Login() != "" {
		what = "your " + b.Login() + " login or $" + b.Name
	}
	return Reach{Kind: BoundSecret, Target: what + " with " + b.Address(), Entry: entry}
}
