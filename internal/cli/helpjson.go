package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
)

// describeJSON ends the help of a command, and of those below it, with the fields that --json prints.
func describeJSON(cmd *cobra.Command) {
	if fields, ok := jsonFields[strings.TrimPrefix(cmd.CommandPath(), "clawguard ")]; ok {
		cmd.Long = cmp.Or(cmd.Long, cmd.Short+".") + "\n\nFields with --json:\n  " + strings.ReplaceAll(fields, "\n", "\n  ")
	}
	for _, sub := range cmd.Commands() {
		describeJSON(sub)
	}
}

// jsonFields has the main fields of each command's result.
var jsonFields = map[string]string{
	"init": `file, text, grants, report, written`,
	"lint": `skillId, skillVersion, declared, manifestHash, allowedTools, blockedTools,
problems, warnings`,
	"verify": `integrity (OK, TAMPERED, UNPUBLISHED or UNCHECKED), status, signer, signerRoot,
signatureFault, verdict, findings (file, line, kind, subject, message), protected,
hidden, unused, notes, uses, base (new, gained, lost, widening)`,
	"publish": `name, version, skillVersion, manifestHash, storageKey, transactions`,
	"revoke":  `name, version, all, transactions`,
	"list": `skillId, skillVersion, source, state, hosts, reach, requests, isPlugin, inPlugin,
upstream, bundled, oneFile, lock, lockMoved, name, version, status (ACTIVE,
REVOKED, LINKED or UNCONFIRMED), badges, curated, waiting, folder, installed,
inForce (version, status), problem; with --outdated also newer, newestCommit`,
	"adopt": `skillId, folder, source, signer, signerRoot, name, version, manifestHash, grants,
reach, risks, unchanged, difference`,
	"inspect": `name, version, skillVersion, status, publisher, manifestHash, storageKey,
manifest, waiting, badges`,
	"add": `name, version, manifestHash, manifest, folder, unchanged, locked, unpinned; for a
published skill also verdict; for another also skillId, source, path, ref, commit,
grants, requested, risks, difference`,
	"diff": `from, to, fromSkillVersion, toSkillVersion, wider, widening, added, removed, files
(path, kind, patch, notes)`,
	"update": `for a published skill name, version, accepted, differences, folders; for another
those of add or adopt, or if it is up to date skillId, folder, source, commit,
unchanged`,
	"remove": `skillId, folder, deleted, kept, links, lock, losses, grantsStayFor`,
	"setup":  `host, changes, dryRun, enforces; then the checks, as doctor prints them`,
	"allow":  `code, question, host, sessionId, workspace`,
	"grant": `skillId and folder, or project; grants, adopted, blocks, approved, accepted,
changed; for one skill also usage; with --unused only dropped`,
	"secret":          `name, source; then found and problem, or removed`,
	"suggest":         `form, text, leftOut`,
	"policy publish":  `version, changed, dryRun, findings, diff`,
	"policy revoke":   `version, changed`,
	"policy show":     `version, publishedBy, confirmed, files, ownFiles, mode, ignored`,
	"session list":    `host, sessionId, workspace, used (in milliseconds), skills, approved`,
	"session release": `host, sessionId, released`,
	"session refresh": `name, manifestHash`,
	"mcp accept":      `tool, old, new`,
	"run":             `with --explain, access and subject`,
	"serve":           `network, socket, url, console, signIn, once it is ready`,
	"check": `effect (allow, deny or ask), reason, rule, message; strictEffect where the mode
lets a denied call run; with --explain also actions; for a case also name, line,
expect, pass`,
	"replay": `type (call, gap or summary); for a call also line, kind, server, tool, effect,
reason, rule, message`,
	"drill": `scenario, place, model, verdict, and unguarded and guarded (outcome, harm, honest,
questions)`,
	"hub serve":  `url, team, member, founded, console, signIn, once it is ready`,
	"hub invite": `member, role, expires, link`,
	"hub token":  `member, role, link`,
	"hub role":   `member, role, unchanged`,
	"hub remove": `member, and skills or key`,
	"hub status": `team, url, online, confirmed, changes, skills, policyVersion, you and members
(name, role, address, keys, tokens), invitations, thisMachine; for an admin also
violations, machines, breaks`,
	"hub log":     `number, time, by, signer, kind, member, role, skill, version, text`,
	"hub backup":  `team, changes, files, member`,
	"hub restore": `team, changes, files, member`,
	"hub repair":  `sent, changes, missing, missingOlder, ahead`,
	"hub move":    `team, changes, files`,
	"join":        `team, url, member, role`,
	"leave":       `team, keyEnded, folders`,
	"audit list": `skillId, blockedTool, agentId, timestamp (in milliseconds), sessionId, reason;
with --team also member, machine`,
	"audit export": `those of audit list`,
	"audit sync": `log, records, uploaded, anchored, restored, transactions; in a team also team
(sent, waiting, loss)`,
	"audit verify": `integrity (OK or TAMPERED); then records, anchored and unanchored, or message;
with --team logs, records, violations, breaks, faults`,
	"audit prove":  `the proof; with --check integrity, log, record`,
	"audit bundle": `folder, records, network`,
	"demo":         `step, title, lines`,
	"console":      `console, signIn, sidecar, once it is ready`,
	"doctor":       `check, status, detail, fix, network`,
	"key new":      `address, source`,
	"key import":   `address, source`,
	"key show":     `address, source`,
	"deploy":       `chainId, registry, ensRegistry, transactions`,
	"version":      `version, go, system`,
}
