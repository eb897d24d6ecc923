// What each reason for a denial, and each of ClawGuard's own rules, means in plain words.

/** @type {Map<string, string>} */
const reasons = new Map([
  ["NOT_IN_ALLOWED_TOOLS", "Nothing grants the tool"],
  ["IN_BLOCKED_TOOLS", "The skill is blocked from doing that"],
  ["OUT_OF_SCOPE", "That program, path or host is not granted"],
  ["POLICY_DENIED", "A protection or your policy forbids it"],
  ["UNREADABLE_CALL", "The call could not be read"],
  ["CONFIRMATION_REQUIRED", "It needed approval, and had none"],
  ["SESSION_LIMIT_EXCEEDED", "A limit on calls or sessions was reached"],
  ["FETCH_ERROR", "Something needed to judge it was unreachable"],
  ["MANIFEST_NOT_FOUND", "The skill has no manifest here"],
  ["MANIFEST_TAMPERED", "The skill is not what was published"],
  ["SKILL_REVOKED", "That version of the skill is revoked"],
  ["VERIFICATION_FAILED", "What was done is not what was allowed"],
  ["SESSION_STOPPED", "The session was stopped"],
  ["RECORD_LOST", "The record was lost before it was sealed"],
]);

/** @type {Map<string, string>} */
const rules = new Map([
  ["S-01", "a call that cannot be checked is denied"],
  ["S-03", "a skill must match its hash on the chain"],
  ["S-05", "a revoked skill is denied"],
  ["allowed tools", "a skill may do only what it is granted"],
  ["Project", "a person must approve what reaches beyond the project"],
  ["own folder", "a skill may not change its own files"],
  ["require_user_confirmation", "the skill asks that a person confirm each call"],
  ["max_external_calls_per_session", "the skill limits the calls of one session"],
  ["session capacity", "the guard holds as many sessions as it can"],
  ["stopped session", "a stopped session may do nothing until it is resumed"],
  ["protect-guard", "agents may not touch the guard, or settings that turn it off"],
  ["protect-credentials", "keys and passwords are protected"],
  ["protect-dotenv", ".env files hold secrets, and are protected"],
  ["protect-startup", "files that run code later are protected"],
  ["protect-addresses", "loopback, private and metadata addresses are protected"],
  ["sandbox", "a program in the sandbox may reach only what is granted"],
  ["secret", "a secret goes only to the host that it is granted for"],
  ["exec.sandbox", "your policy requires a sandbox for this"],
  ["exec.require_argv", "your policy refuses commands that need a shell"],
  ["defaults", "no rule of your policy allows it"],
  ["pin", "an MCP server's tools must be as you accepted them"],
  ["mandate", "a call must stay within the mandate that it comes under"],
  ["check_failed", "the evidence of what was done failed a check"],
  ["not_allowed", "the rules no longer allow the mandate's call"],
]);

/** Returns "" for a reason that is not ClawGuard's. @param {string} reason */
export const explainReason = (reason) => reasons.get(reason) ?? "";

/**
 * Any other rule is an entry of a manifest, or the id of one of the operator's rules.
 * @type {(rule: string, reason: string) => string}
 */
export function explainRule(rule, reason) {
  if (rule.startsWith("hmac:")) return "";
  const other = reason === "IN_BLOCKED_TOOLS" ? "an entry among the skill's blocked tools" : reason === "POLICY_DENIED" ? "a rule of your policy, or your team's" : "";
  return rules.get(rule) ?? other;
}
