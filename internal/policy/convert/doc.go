// Package convert turns other guards' policies into ClawGuard's.
//
// What cannot be carried over is an error that names the rule or setting. Where
// the two match differently, a deny is made wider, never narrower.
//
// Imported rules bind whole kinds: one on edit covers every tool that writes, and one on
// fs.read covers cat. An allowed folder covers its contents, and an allowed host with no
// path covers all its paths.
//
// # Predicate
//
// The starter form (id, action, resource, when) is ClawGuard's own, and is printed unchanged.
// So is predicate-secure's form with require_verification, in which a custom predicate is an
// error. The form with principals, actions and resources is converted in first-match order,
// and a deny that an earlier rule shadows gets a warning.
//
//   - principals becomes when.principal.
//   - cli.exec, file.read, http.fetch, http.get, browser.navigate and similar actions become
//     their kind, with a mapping under tools. http.post, fs.delete and the rest become a rule
//     on that tool alone.
//   - A * in a resource crosses slashes and, in a denied command, spaces. "git *" no longer
//     covers what is chained after git.
//   - required_labels becomes when.labels, or when.source for source:x, followed by a deny
//     for requests that lack one.
//   - conditions becomes when, for NAME_under, NAME_over, source and tenant_id. deny_patterns
//     becomes a deny ahead of the rule, and reason its description.
//   - Labels or conditions on a deny get a warning. Predicate denies whatever they say, and so
//     does the import.
//   - require_verification stays on the allow, and ssrf_whitelist becomes exceptions.
//   - inject_*, delegation depths, other conditions, and ? or […] in a name or a command are errors.
//
// # Safety Harness
//
// The file is openclaw.json (JSON5), or the plugin's config object alone. All its gates must
// pass, so the denies come first, and a deny closes each allow list.
//
//   - mode stays as it is.
//   - tools.allow, tools.deny, exec.allowBins, exec.denyBins, fs.allowRead, fs.allowWrite, fs.deny,
//     net.allowHosts and net.denyHosts become rules that are named after them.
//   - fs.workspaceOnly, which is on unless it is false, keeps reads and writes within ./**.
//     An allowed path that may lie outside is then an error.
//   - exec.deShell becomes exec.to_argv. exec.requireArgv and exec.denyShell become exec.require_argv.
//   - exec.forceSecurity, exec.forceAsk and exec.forceHost become security, ask and host in exec.force.
//   - net.denyPrivateIps is built in, so false is an error.
//   - Tool groups are an error, and so is allowing browser without web_fetch.
package convert
