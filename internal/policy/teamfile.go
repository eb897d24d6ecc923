package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
	"github.com/clawguard/clawguard/internal/hosts/all"
	"github.com/clawguard/clawguard/internal/set"
	"github.com/clawguard/clawguard/internal/team"
)

// TeamOptions have an effect only in the policy that a team publishes.
type TeamOptions struct {
	// MaxAge is how long the team's skills may go unconfirmed.
	MaxAge Age `yaml:"max_age,omitempty"`
	// MembersMay lists the ways in which a member may loosen the policy.
	MembersMay []Permission `yaml:"members_may,omitempty"`
}

// Age is a length of time, of at least a second.
type Age time.Duration

// UnmarshalYAML implements [yaml.Unmarshaler].
func (a *Age) UnmarshalYAML(node *yaml.Node) error {
	age, err := time.ParseDuration(node.Value)
	if err != nil || age < time.Second {
		return fmt.Errorf("line %d: team.max_age: want a time of at least 1s, in h, m or s, such as 15m or 72h", node.Line)
	}
	*a = Age(age)
	return nil
}

// Permission is one way in which a team may let its members loosen its policy.
type Permission string

// The permissions. docs/hub.md says what each allows.
const (
	MayChooseMode    Permission = "mode"
	MayAddExceptions Permission = "exceptions"
	MayAddWorkspace  Permission = "workspace"
	MayMapTools      Permission = "tools"
	MayLeaveSandbox  Permission = "sandbox"
	MayTrust         Permission = "trust"
	MayGrant         Permission = "grants"
)

// Permissions lists them.
var Permissions = []Permission{MayChooseMode, MayAddExceptions, MayAddWorkspace, MayMapTools, MayLeaveSandbox, MayTrust, MayGrant}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (p *Permission) UnmarshalYAML(node *yaml.Node) error {
	if *p = Permission(node.Value); !slices.Contains(Permissions, *p) {
		return fmt.Errorf("line %d: team.members_may: %.40q is not one of %v", node.Line, node.Value, Permissions)
	}
	return nil
}

// Bundle is a team's policy as it is published and signed: its files in the order in which they load, as JSON.
type Bundle struct {
	Format int           `json:"format"`
	Files  []BundledFile `json:"files"`
}

// BundledFile is one of those files, without its folder.
type BundledFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

const bundleFormat = 1

// Encode returns the text that is published.
func (b Bundle) Encode() ([]byte, error) {
	b.Format = bundleFormat
	text, err := json.Marshal(b)
	if len(text) > team.MaxPolicySize {
		return nil, fmt.Errorf("a team's policy may have at most %d MiB, as the hook reads it for each call", team.MaxPolicySize>>20)
	}
	return text, err
}

// DecodeBundle undoes [Bundle.Encode].
func DecodeBundle(text []byte) (b Bundle, _ error) {
	switch err := json.Unmarshal(text, &b); {
	case b.Format > bundleFormat:
		return b, fmt.Errorf("it was %w", durable.ErrNewerFormat)
	case err != nil || b.Format != bundleFormat:
		return b, errors.New("it is not a policy as ClawGuard publishes one")
	}
	return b, nil
}

// Read returns the policy as one file.
func (b Bundle) Read() (*File, error) {
	files := make([]*File, len(b.Files))
	for i, file := range b.Files {
		var err error
		if files[i], err = parseStored(file.Name, []byte(file.Text)); err != nil {
			return nil, err
		}
	}
	return Merge(files...), nil
}

// ErrTeam is the cause of every failure to load a team's policy.
var ErrTeam = errors.New("the team's policy does not load")

// teamFault words a failure in what an admin has published.
func teamFault(err error) error {
	return fmt.Errorf("%w: %w; upgrade ClawGuard and, if that does not help, tell an admin", ErrTeam, err)
}

// ReadTeam returns the policy of a home's team, or nil if there is none.
func ReadTeam(home config.Home) (*File, error) {
	_, text, err := team.Home{Home: home}.Policy()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTeam, err)
	} else if text == nil {
		return nil, nil
	}
	bundle, err := DecodeBundle(text)
	if err != nil {
		return nil, teamFault(err)
	}
	file, err := bundle.Read()
	if err != nil {
		return nil, teamFault(err)
	}
	return file, nil
}

// TeamRequiresCuration reports whether a home's team has every skill denied that is not the team's.
func TeamRequiresCuration(home config.Home) bool {
	file, err := Source{Home: home}.Read()
	return err == nil && file.Required().Curated
}

// Lets reports whether the policy may loosen its team's in some way. With no team's policy above it, it may.
func (f *File) Lets(p Permission) bool {
	return f.Above == nil || f.Above.Team != nil && slices.Contains(f.Above.Team.MembersMay, p)
}

// TeamMaxAge returns how long the team's skills may go unconfirmed, or 0 if its policy does not say.
func (f *File) TeamMaxAge() time.Duration {
	if f.Above == nil || f.Above.Team == nil {
		return 0
	}
	return time.Duration(f.Above.Team.MaxAge)
}

// TeamSetsSandbox reports whether a host's exec.sandbox is the team's, and not the member's to lower.
func (f *File) TeamSetsSandbox(host string) bool {
	return !f.Lets(MayLeaveSandbox) && f.Exec.Sandbox.In(host) == cmp.Or(f.Above.Exec.Sandbox.In(host), ConfineCode)
}

// MustConfine reports whether the team forbids running a skill's code in a host where it cannot be confined.
func (f *File) MustConfine(host string) bool {
	if f.Lets(MayLeaveSandbox) || f.Above.Mode != Strict {
		return false
	}
	level := f.Above.Exec.Sandbox.In(host)
	return level != "" && level != ConfineNone
}

// Under returns a member's policy as it stands under their team's: less what would loosen that.
// Both are as [Merge] returns them.
func (f *File) Under(teams *File) *File {
	own, above := new(*f), new(*teams)
	own.Above = above

	above.Mode = cmp.Or(teams.Mode, Strict)
	if own.Mode != "" && (own.Lets(MayChooseMode) || above.Mode != Strict) {
		above.Mode = own.Mode
	} else {
		own.Mode = Strict
	}
	if !own.Lets(MayAddExceptions) {
		own.Exceptions = nil
	}

	// The member's folders and mappings count in the team's rules only if it says so.
	own.Workspace = set.Add(slices.Clone(f.Workspace), teams.Workspace...)
	if own.Lets(MayAddWorkspace) {
		above.Workspace = own.Workspace
	}
	own.Tools = maps.Collect(maps.All(f.Tools))
	maps.Copy(own.Tools, teams.Tools)
	if own.Lets(MayMapTools) {
		above.Tools = own.Tools
	}

	own.Exec = f.Exec.under(teams.Exec, own.Lets(MayLeaveSandbox))
	return own
}

// forcibleByMembers are the parameters that say how a command runs. Any other could change a call that has been judged.
var forcibleByMembers = []string{"security", "ask", "host"}

func (e ExecOptions) under(teams ExecOptions, mayLeaveSandbox bool) ExecOptions {
	if isSet(teams.ToArgv) {
		e.ToArgv = teams.ToArgv
	}
	e.Force = maps.Collect(maps.All(e.Force))
	maps.DeleteFunc(e.Force, func(name string, _ any) bool { return !slices.Contains(forcibleByMembers, strings.ToLower(name)) })
	maps.Copy(e.Force, teams.Force)

	levels := Sandbox{}
	for _, host := range all.Names() {
		own, least := e.Sandbox.In(host), cmp.Or(teams.Sandbox.In(host), ConfineCode)
		levels[host] = least
		if own != "" && (mayLeaveSandbox || slices.Index(confinedLevels, own) > slices.Index(confinedLevels, least)) {
			levels[host] = own
		}
	}
	e.Sandbox = levels
	return e
}

// Required returns all that a skill must meet, under the policy and under its team's if that is enforced.
func (f *File) Required() Requirements {
	required := *cmp.Or(f.Require, &Requirements{})
	if f.Above != nil && f.Above.Mode == Strict {
		teams := f.Above.Required()
		required.Declared = required.Declared || teams.Declared
		required.Published = required.Published || teams.Published
		required.Curated = required.Curated || teams.Curated
		required.AttestedBy = slices.Concat(required.AttestedBy, teams.AttestedBy)
	}
	return required
}

// Overrides names the settings of a member's own policy that have no effect in f, which is that policy under its team's.
func (f *File) Overrides(own *File) (settings []string) {
	if own.Mode != "" && own.Mode != f.Mode {
		settings = append(settings, "mode "+string(own.Mode))
	}
	for _, target := range own.Exceptions {
		if !slices.Contains(f.Exceptions, target) && !slices.Contains(f.Above.Exceptions, target) {
			settings = append(settings, "exception "+target)
		}
	}
	for _, host := range all.Names() {
		if level := own.Exec.Sandbox.In(host); level != "" && level != f.Exec.Sandbox.In(host) {
			settings = append(settings, fmt.Sprintf("exec.sandbox %s for %s", level, host))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own.Exec.Force)) {
		if !reflect.DeepEqual(own.Exec.Force[name], f.Exec.Force[name]) {
			settings = append(settings, "exec.force."+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own.Tools)) {
		if !reflect.DeepEqual(own.Tools[name], f.Tools[name]) {
			settings = append(settings, "mapping of "+name)
		}
	}
	return settings
}
