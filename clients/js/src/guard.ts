import { randomUUID } from "node:crypto";
import { resolve, sep } from "node:path";

import { Connection, MAX_BODY, type Reply } from "./connection.js";
import { ClawGuardError, DeniedError, UNAVAILABLE, UnavailableError, VerificationError, denial, messageOf } from "./errors.js";
import { type EvidenceHook, collect } from "./evidence.js";
import { type GuardOptions, sidecarOf, validate } from "./options.js";
import type { PrivateSidecar } from "./sidecar.js";
import { isPlain, snapshot } from "./snapshot.js";
import { type TraceEvent, tracer } from "./trace.js";
import type { Decision, Evidence, Mandate, Params, Report, Source, State, Verdict } from "./wire.js";

/** What may be said of one call. The first four replace the guard's own. */
export interface CallOptions {
  skill?: string | undefined;
  session?: string | undefined;
  principal?: string | undefined;
  source?: Source | undefined;
  /** What a tool of no known kind acts on. */
  resource?: string | undefined;
  /** The folder against which relative paths resolve. The default is the current one, if the sidecar is on this machine. */
  cwd?: string | undefined;
  tenantId?: string | undefined;
  labels?: string[] | undefined;
  /** Asks for a mandate, even if no rule requires verification. */
  mandate?: boolean | undefined;
  /** The mandate's life. */
  ttlSeconds?: number | undefined;
  state?: State | undefined;
}

/** What {@link Guard.run} takes beside the call. */
export interface RunOptions extends CallOptions {
  evidence?: EvidenceHook | undefined;
  /** Picks out the errors that mean that the action is still to be done, so that there is nothing to verify. */
  undone?: ((error: unknown) => boolean) | undefined;
}

/** The narrower mandate that {@link Guard.delegate} is to make. */
export interface Delegation {
  /** The principal who is to hold it. */
  to: string;
  action: string;
  resource: string;
  intentHash?: string;
  ttlSeconds?: number;
}

const CALL_OPTIONS = new Set(["skill", "session", "principal", "source", "resource", "cwd", "tenantId", "labels", "mandate", "ttlSeconds", "state"]);

/** Stops the private sidecar of a guard that was dropped without `close`. */
const dropped = new FinalizationRegistry((sidecar: Connection | PrivateSidecar) => void sidecar.close());

/** Asks a ClawGuard sidecar about tool calls. Whatever goes wrong on the way denies. */
export class Guard {
  /** The session of calls that name none. */
  readonly session: string;
  /** Whether it has a sidecar of its own. */
  readonly isPrivate: boolean;
  readonly #options: GuardOptions;
  readonly #sidecar: Connection | PrivateSidecar;
  /** Whether the sidecar is on this machine, and so sees the same files. */
  readonly #local: boolean;
  readonly #trace: ((event: TraceEvent) => void) | undefined;
  /** Permissive mode warns of what it lets run, even with no trace. */
  readonly #onlyWaived: boolean;
  #closed = false;

  constructor(options: GuardOptions = {}) {
    validate(options);
    this.#sidecar = sidecarOf(options);
    this.isPrivate = !(this.#sidecar instanceof Connection);
    this.#local = !(this.#sidecar instanceof Connection) || this.#sidecar.local;
    this.#options = { ...options, skill: options.skill && this.#spell(options.skill) };
    dropped.register(this, this.#sidecar);
    this.session = options.session ?? randomUUID();
    this.#onlyWaived = !options.trace && options.mode === "permissive";
    const trace = options.trace ?? (this.#onlyWaived || options.mode === "debug" ? "console" : undefined);
    this.#trace = trace && tracer(trace, options.traceParams ?? false);
  }

  /** Judges and counts a call, and never throws. If it is allowed, run it with the decision's `params`. */
  async check(tool: string, params: object = {}, options: CallOptions = {}): Promise<Decision> {
    const started = performance.now();
    const { skill, principal, source, approvalTimeout = 0 } = this.#options;
    const session = options.session ?? this.session;
    let judged: Params = {};
    let decision: Decision;
    try {
      const unknown = Object.keys(options).find((name) => !CALL_OPTIONS.has(name));
      if (unknown) throw new TypeError(`a call has no option ${unknown}; the options are ${[...CALL_OPTIONS].join(", ")}`);
      judged = snapshot(params);
      const request = {
        tool,
        params: judged,
        session,
        skill: options.skill ? this.#spell(options.skill) : skill,
        principal: options.principal ?? principal,
        source: options.source ?? source,
        resource: options.resource,
        cwd: this.#local ? (options.cwd ? resolve(options.cwd) : process.cwd()) : options.cwd,
        tenant_id: options.tenantId,
        labels: options.labels,
        wait: approvalTimeout / 1000 || undefined,
        mandate: options.mandate,
        ttl_seconds: options.ttlSeconds,
        state: options.state,
      };
      decision = decisionOf(await this.#post("/v1/check", request, approvalTimeout), tool, judged);
    } catch (error) {
      const reason = error instanceof UnavailableError ? UNAVAILABLE : "UNREADABLE_CALL";
      decision = { allowed: false, tool, effect: "deny", reason, rule: "S-01", message: `${tool} was denied: ${messageOf(error)}`, params: judged };
    }
    if (this.#trace && (decision.strictEffect || !this.#onlyWaived)) {
      const { effect, strictEffect, reason, rule, message } = decision;
      const said = { outcome: effect, strictEffect, reason, rule, message };
      this.#trace({ ...timing(started), event: "check", session, tool, ...said, params: decision.params, resource: options.resource });
    }
    return decision;
  }

  /** Is {@link Guard.check}, but throws a {@link DeniedError} unless the call is allowed. */
  async authorize(tool: string, params?: object, options?: CallOptions): Promise<Decision> {
    const decision = await this.check(tool, params, options);
    if (!decision.allowed) throw denial(decision);
    return decision;
  }

  /**
   * Authorises a call, runs `action` with exactly what was judged, and verifies the outcome if the
   * allow carries a mandate. An action that throws is verified too, as it may have had its effect.
   */
  async run<P extends object, R>(tool: string, params: P, action: (params: P) => R, options: RunOptions = {}): Promise<Awaited<R>> {
    const { evidence: hook, undone, ...call } = options;
    const { resource, cwd = process.cwd(), session } = call;
    const { mandate, params: allowed } = await this.authorize(tool, params, call);
    if (!mandate) return await action(allowed as P);

    const report: Report = { tool, params: snapshot(allowed), resource };
    let result: unknown, cause: unknown;
    let threw = false;
    try {
      result = await action(allowed as P);
    } catch (error) {
      if (undone?.(error)) throw error;
      [result, cause, threw] = [error, error, true];
    }
    try {
      if (mandate.needs) report.evidence = await collect({ tool, params: allowed, needs: mandate.needs, result, threw }, cwd, hook);
    } catch (error) {
      cause ??= error; // the checks then fail for want of evidence
    }
    const verdict = await this.#verify(mandate, report, session);
    // Only a mode other than strict lets a session go on after a failed check.
    const waived = verdict.reason === "check_failed" && !verdict.stopped;
    if (!verdict.verified && !waived) throw new VerificationError(tool, verdict, cause === undefined ? {} : { cause });
    if (threw) throw result;
    return result as Awaited<R>;
  }

  /** Compares what was really done with its mandate, which can be done once. It throws a {@link VerificationError} unless they agree. */
  async verify(mandate: Mandate | string, report: Report): Promise<Verdict> {
    const verdict = await this.#verify(mandate, report);
    if (!verdict.verified) throw new VerificationError(report.tool, verdict);
    return verdict;
  }

  /** Makes a narrower mandate for another principal, or throws a {@link DeniedError}. */
  async delegate(parent: Mandate | string, child: Delegation): Promise<Mandate> {
    const body = await this.#carryOut("/v1/delegate", {
      parent_mandate_token: tokenOf(parent),
      target_agent_id: child.to,
      requested_action: child.action,
      requested_resource: child.resource,
      intent_hash: child.intentHash,
      ttl_seconds: child.ttlSeconds,
    });
    if (!isMandate(body)) throw malformed();
    return body;
  }

  /** Revokes a mandate, and all that were delegated from it. */
  async revoke(mandate: Mandate | string): Promise<void> {
    await this.#carryOut("/v1/revoke", { mandate_token: tokenOf(mandate) });
  }

  /** Puts a skill in force for the rest of a session. */
  async activate(skill: string, session = this.session): Promise<void> {
    await this.#carryOut("/v1/activate", { session, skill: this.#spell(skill) });
  }

  /** Denies all further calls, and stops a private sidecar. A process may end without it. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#sidecar.close();
  }

  /** Spells a skill so that the sidecar finds a folder wherever it was started. */
  #spell(skill: string): string {
    return this.#local && (skill === "." || skill.includes("/") || skill.includes(sep)) ? resolve(skill) : skill;
  }

  async #verify(mandate: Mandate | string, { tool, params, resource, evidence }: Report, session = this.session): Promise<Verdict> {
    const started = performance.now();
    let verdict: Verdict;
    try {
      const report = { mandate_token: tokenOf(mandate), tool, params: params && snapshot(params), resource, evidence: evidence && wellFormed(evidence) };
      const body = await this.#carryOut("/v1/verify", report);
      if (typeof body.verified !== "boolean") throw malformed();
      verdict = { ...body, verified: body.verified };
    } catch (error) {
      verdict = { verified: false, reason: error instanceof DeniedError ? error.reason : "UNREADABLE_CALL", message: messageOf(error) };
    }
    if (!verdict.verified || !this.#onlyWaived) {
      const { verified, reason = "", message = "" } = verdict;
      this.#trace?.({ ...timing(started), event: "verify", session, tool, outcome: verified ? "verified" : "unverified", reason, rule: "", message, resource });
    }
    return verdict;
  }

  async #carryOut(path: string, request: object): Promise<Params> {
    const reply = await this.#post(path, request, 0);
    if (reply.status !== 200) throw denial(decisionOf(reply, "", {}));
    return reply.body;
  }

  async #post(path: string, request: object, wait: number): Promise<Reply> {
    if (this.#closed) throw new UnavailableError("the Guard has been closed");
    const body = JSON.stringify(request);
    if (3 * body.length > MAX_BODY && Buffer.byteLength(body) > MAX_BODY) throw new ClawGuardError(`the request is longer than ${MAX_BODY} bytes`);
    const connection = this.#sidecar instanceof Connection ? this.#sidecar : await this.#sidecar.connect();
    return connection.post(path, body, (this.#options.timeout ?? 5000) + wait);
  }
}

function decisionOf({ status, body }: Reply, tool: string, judged: Params): Decision {
  const { effect, reason, rule, message, mandate, params = judged } = body;
  const known = effect === "deny" || (status === 200 && (effect === "allow" || effect === "ask"));
  if (!known || typeof reason !== "string" || typeof rule !== "string" || typeof message !== "string") throw malformed();
  if (!isPlain(params) || (mandate !== undefined && !isMandate(mandate))) throw malformed();
  if (status >= 500) throw new UnavailableError(message);
  return Object.assign(body, { allowed: effect === "allow", tool, effect, reason, rule, message, params } as const);
}

function malformed(): UnavailableError {
  return new UnavailableError("the answer is not one that a ClawGuard sidecar gives; check its address and version");
}

function isMandate(value: unknown): value is Mandate {
  return isPlain(value) && typeof value.mandate_token === "string";
}

function tokenOf(mandate: Mandate | string): string {
  return typeof mandate === "string" ? mandate : mandate.mandate_token;
}

/** A page or a tool may cut text in the middle of a character, which must not make a report unreadable. */
function wellFormed(evidence: Evidence): unknown {
  return JSON.parse(JSON.stringify(evidence, (_, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value)));
}

function timing(started: number): Pick<TraceEvent, "version" | "time" | "ms"> {
  return { version: 1, time: Date.now(), ms: Math.round((performance.now() - started) * 100) / 100 };
}
