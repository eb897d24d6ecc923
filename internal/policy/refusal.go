package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/action"
	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/policy/reach"
	"github.com/clawguard/clawguard/internal/secret"
	"github.com/clawguard/clawguard/internal/set"
)

// A sandbox cannot ask, so each of its refusals says whose sandbox it is, and what the owner can do.

// RefuseFile returns the violation for a use that a ruling has refused.
func (c *Confinement) RefuseFile(u Use, ruling *Ruling) Decision {
	t := &Target{Action: action.Action{Kind: u.Kind, Role: action.Operand}, Path: u.Path}
	entry := c.rules[0].project.Elsewhere(u.Kind, u.Path, u.Type.IsDir()).Entry
	if ruling.Firm || c.rules[0].project.Holds(u.Path) && !u.Type.IsDir() { // no more than that file
		entry = Decision{Kind: u.Kind, Resource: u.Path}.Grant()
	}
	return Decision{Ruling: c.explain(t, ruling, entry), Tool: u.Kind.String(), Kind: u.Kind, Resource: u.Path}
}

// RefuseHost is [Confinement.RefuseFile] for a connection.
func (c *Confinement) RefuseHost(url hosts.URL, ruling *Ruling) Decision {
	explained := c.explainURL(url, ruling, reach.OfHost(url).Entry)
	if ruling.Effect == Ask && ruling.Reach != nil {
		explained.Why += ". If the code was installing packages, install them first with a separate command, which needs no grant for their host"
	}
	return Decision{Ruling: explained, Tool: action.Net.String(), Kind: action.Net, Resource: url.Host}
}

// RefuseRequest is [Confinement.RefuseHost] for a host that is granted for other requests.
func (c *Confinement) RefuseRequest(url hosts.URL, ruling *Ruling) Decision {
	request := requestOf(url)
	explained := c.explainURL(url, ruling, reach.Entry("WebFetch", request, ""))
	explained.Why = fmt.Sprintf("the request is %.300q, and %s", request, explained.Why)
	return Decision{Ruling: explained, Tool: action.Net.String(), Kind: action.Net, Resource: url.Host}
}

// RefuseMisdirected returns the violation of a request that names another host than its connection leads to.
func (c *Confinement) RefuseMisdirected(connection hosts.URL, named string) Decision {
	return c.refuseOutright(connection, "sandbox", fmt.Sprintf("a request on that connection names another host, %.300q; "+
		"the program must connect to the host that it names", named))
}

// RefusePlaceholder returns the violation of a request that holds a secret's placeholder in the wrong place.
func (c *Confinement) RefusePlaceholder(url hosts.URL, b secret.Binding, place string) Decision {
	return c.refuseOutright(url, "secret", fmt.Sprintf("it has put the placeholder of $%s in %s. That secret goes only by HTTPS to %s, "+
		"in a header such as Authorization or X-Api-Key. %s", b.Name, place, b.Address(), c.HowToShow(b.Name)))
}

func (c *Confinement) refuseOutright(url hosts.URL, rule, why string) Decision {
	ruling := &Ruling{Reason: OutOfScope, Rule: rule, Firm: true, Why: fmt.Sprintf("it runs in %s, and %s", c.Sandbox(), why)}
	return Decision{Ruling: ruling, Tool: action.Net.String(), Kind: action.Net, Resource: url.Host}
}

// HowToShow is the sentence that says how code can get a secret's real value.
func (c *Confinement) HowToShow(name string) string {
	return fmt.Sprintf("If the code needs the real value and may be trusted with it, %s", c.howToGrant("Env("+name+")"))
}

// WithheldSecret says that a program did not get a variable, and how it can.
func (c *Confinement) WithheldSecret(name string) string {
	return fmt.Sprintf("%s did not pass on the secret $%s. To let the code use it with one host and never see it, %s. %s",
		c.Sandbox(), name, c.howToGrant(secret.Tool+"("+name+" for HOST)"), c.HowToShow(name))
}

// Sandbox names the sandbox by its skills.
func (c *Confinement) Sandbox() string {
	var ids []string
	for _, r := range c.rules {
		if r.skill.ID != "" {
			ids = set.Add(ids, reach.Plain(r.skill.ID))
		}
	}
	switch len(ids) {
	case 0:
		return "the sandbox"
	case 1:
		return "the sandbox of the skill " + ids[0]
	}
	return "the sandbox of the skills " + strings.Join(ids, ", ")
}

// explain returns a ruling as a denial that names the skill and, if that lacks a grant, the command which gives it.
func (c *Confinement) explain(t *Target, ruling *Ruling, entry string) *Ruling {
	denial := *ruling
	denial.Effect, denial.Why = Deny, fmt.Sprintf("it runs in %s, and %s", c.Sandbox(), ruling.Why)
	_, unprotected := c.judge(t, false)
	switch {
	case c.rules[0].skill.Dir == "", !lacksGrant(unprotected):
	case lacksGrant(ruling):
		denial.Why = fmt.Sprintf("%s has no grant for that; %s", c.Sandbox(), c.howToGrant(entry))
		if ruling.Effect == Ask {
			denial.Reason = OutOfScope
		}
	case strings.Contains(ruling.Why, c.rules[0].protections.allow): // the operator can lift this protection
		denial.Why += ". It needs a grant too: " + c.howToGrant(entry)
	}
	return &denial
}

// explainURL is [Confinement.explain] for a connection or a request. It never offers all of a host that limits a secret.
func (c *Confinement) explainURL(url hosts.URL, ruling *Ruling, entry string) *Ruling {
	if slices.ContainsFunc(c.rules, func(r *Rules) bool { return r.limitsSecretAt(url.Host) }) {
		entry = narrowEntry(url)
	}
	return c.explain(&Target{Action: action.Action{Kind: action.Net, Role: action.Operand}, URL: url}, ruling, entry)
}

// lacksGrant reports whether a ruling says only that no entry grants something.
func lacksGrant(r *Ruling) bool {
	return r != nil && (r.Rule == outsideWorkspace.Rule || r.Rule == inProject.Rule)
}

// howToGrant is about the first skill, whose code it is if it is any's.
func (c *Confinement) howToGrant(entry string) string {
	if entry == "" || c.rules[0].skill.Dir == "" {
		return "`clawguard grant --help` shows how the owner can allow it"
	}
	return fmt.Sprintf("the owner can run `clawguard grant %s %s`", Quote(c.rules[0].skill.Dir), Quote(entry))
}
