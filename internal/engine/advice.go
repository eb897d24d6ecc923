package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/reserved"
	"github.com/clawguard/clawguard/manifest"
)

// A call that does not run ends with what the user can do about it.

// adviseUser adds the grant that would allow a call outside a chat, if one would.
func (j *judge) adviseUser(call *policy.Call, v verdict) verdict {
	joint, advised := "; to allow it without a question, ", v
	switch {
	case v.ungranted() && strings.Contains(v.Why, policy.AdviceToAuthor):
		advised.lacks, joint = entryFor(call, v), ", or "
	case v.Effect != policy.Ask || v.Team:
		return v
	case len(v.Reach) == 1 && v.Reach[0].Entry == "":
		advised.lacks, advised.Ruling = requestEntryFor(call, v), &policy.Ruling{}
	}
	if command := j.grantCommand(&advised); command != "" {
		return v.because(v.Why + joint + "the user can " + command)
	}
	return v
}

// adviseOwner ends a skill's denial in a chat with what the owner can do, in place of what its author can.
func (j *judge) adviseOwner(call *policy.Call, v verdict) verdict {
	why, byList, _ := strings.Cut(v.Why, policy.AdviceToAuthor)
	if v.Reason == policy.InBlockedTools {
		why = fmt.Sprintf("the skill %s blocks %s", v.by.ID, v.Rule)
	}
	if byList == "" {
		return v.because(why + "; the owner can " + j.chat.wayToRelease(v.by.ID))
	}
	v.lacks = entryFor(call, v)
	why += "; that list holds until the owner next speaks, so stop and ask them"
	if command := j.grantCommand(&v); command != "" && !j.meetsProtection { // which no grant lifts
		why += ". To allow this for good, they can " + command
	}
	return v.because(why)
}

// wayToRelease finishes "the owner can …", for ending the skill with an id or, given none, all.
// A message does not count once the agent could have sent it.
func (c *Chat) wayToRelease(id string) string {
	if !c.Session.AgentMayType {
		return `say "` + strings.TrimSpace("guard release "+id) + `"`
	}
	command := "clawguard session release --session " + policy.Quote(c.Session.ID)
	if id != "" {
		command += " " + policy.Quote(id)
	}
	return "run `" + command + "` in a terminal"
}

// entryFor returns the entry that a closed list lacks or, if none names just that, the Project grant.
// It returns "" for a fetch that was refused before its address was read, as Project grants no host.
func entryFor(call *policy.Call, v verdict) string {
	if v.Kind == action.Net && v.Resource == "" {
		return ""
	}
	if call.Served != nil && call.Served.Server != "" {
		v.Tool = "mcp__" + call.Served.Server + "__" + call.Tool
	}
	return cmp.Or(requestEntryFor(call, v), v.Grant(), manifest.Project)
}

// requestEntryFor returns the entry for one request, if a grant of its whole host would let a secret go further, or else "".
func requestEntryFor(call *policy.Call, v verdict) string {
	if v.Kind != action.Net || v.rules == nil {
		return ""
	}
	return v.rules.GrantForRequest(call, v.Resource)
}

// waysToAllow finishes "the owner can …", for a question that nobody in a chat can be asked.
func (j *judge) waysToAllow(v *verdict) string {
	var ways []string
	if command := j.grantCommand(v); command != "" {
		ways = append(ways, command)
	}
	switch {
	case v.by == nil, slices.ContainsFunc(v.Reach, reach.Reach.Destructive): // it is a question under no skill too
	case v.Reach != nil && len(j.active) > 1:
		ways = append(ways, j.chat.wayToRelease(""))
	case v.lacks != reserved.Unconfined || !slices.Contains(j.code.skills, v.by.Dir):
		ways = append(ways, j.chat.wayToRelease(v.by.ID))
	}
	return cmp.Or(strings.Join(ways, ", or "), "do it in their own terminal")
}

// grantCommand says how to give the grants that would stand in for a yes, or returns "" if none would.
func (j *judge) grantCommand(v *verdict) string {
	var entries []string
	forSkill := v.lacks != ""
	if forSkill {
		entries = append(entries, policy.Quote(v.lacks))
	}
	for _, x := range v.Reach {
		if x.Entry == "" || x.Protected() {
			return ""
		}
		entries, forSkill = append(entries, policy.Quote(x.Entry)), forSkill || x.Span() != reach.ForProject
	}
	hasFolder := v.by != nil && v.by.Dir != ""
	switch {
	case entries == nil, v.lacks != "" && !hasFolder:
		return ""
	case forSkill && hasFolder:
		return fmt.Sprintf("run `clawguard grant %s %s`", folderWord(j.place.Home, v.by.Dir), strings.Join(entries, " "))
	}
	return fmt.Sprintf("run `clawguard grant %s` in the project", strings.Join(entries, " "))
}

// folderWord quotes a folder for a command that the user is to run.
func folderWord(home, dir string) string {
	if rest, inHome := strings.CutPrefix(dir, home+"/"); inHome {
		return "~/" + policy.Quote(rest)
	}
	return policy.Quote(dir)
}
