package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/inventory"
	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/team"
)

func (e *examination) checkHome(context.Context) Check {
	home := string(e.Settings.Home)
	info, err := os.Stat(home)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return passed("%s will be made when it is first needed", home)
	case err != nil:
		return failed(err, "set CLAWGUARD_HOME to a folder of your own")
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return failed(fmt.Errorf("%s has mode %04o, and holds keys and all that guards trust", home, info.Mode().Perm()), "give that folder mode 700, with chmod")
	}
	return passed("%s", home)
}

func (e *examination) checkPolicy(context.Context) Check {
	home := e.Settings.Home
	source := policy.InHome(home)
	place, err := policy.PlaceAt(".", string(home))
	if err == nil {
		_, err = policy.Load(source, place)
	}
	if errors.Is(err, policy.ErrTeam) {
		return failed(err, "do as the error says; until then guards deny every call")
	} else if err != nil {
		return failed(err, "correct it, with the help of `clawguard policy lint`; until then guards deny every call")
	}
	var unloaded []string
	for _, finding := range source.Unloaded() {
		unloaded = append(unloaded, finding.String())
	}
	if unloaded != nil {
		return limited(strings.Join(unloaded, "; "), "if it holds rules, rename it to NAME.yaml in "+source.Path+"; if not, move it out of that folder")
	}
	if ref, text, _ := (team.Home{Home: home}).Policy(); text != nil { // it has just loaded
		return passed("your policy loads, under version %d of the team's; `clawguard policy show` prints that", ref.Version)
	}
	return passed("your policy loads")
}

// checkFiles fails once for each of the home's files that cannot be used.
func checkFiles(ctx context.Context, settings *config.Settings) (checks []Check) {
	faults, wholeLog := inventory.Check(ctx, settings)
	for _, err := range faults {
		if fault, ok := errors.AsType[*durable.Fault](err); ok {
			checks = append(checks, failed(fault.Err, fault.Remedy))
		} else {
			checks = append(checks, failed(err, "do as the error says, and run `clawguard doctor` again"))
		}
	}
	switch {
	case !wholeLog:
		return append(checks, limited("the audit log is long, so only its end was read", "run `clawguard audit verify`"))
	case len(faults) == 0:
		return []Check{passed("the home's files can be read and written")}
	}
	return checks
}
