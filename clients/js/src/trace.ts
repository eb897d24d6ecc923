import { appendFileSync } from "node:fs";
import { resolve } from "node:path";

import { messageOf } from "./errors.js";
import type { Params } from "./wire.js";

/** One decision or verdict. The Python client's JSON lines have the same keys. */
export interface TraceEvent {
  version: 1;
  /** Milliseconds since 1970. */
  time: number;
  event: "check" | "verify";
  session: string;
  tool: string;
  outcome: "allow" | "deny" | "ask" | "verified" | "unverified";
  /** Strict mode's answer, where another mode let the call run. */
  strictEffect?: "deny" | "ask" | undefined;
  reason: string;
  rule: string;
  /** How long the answer took. */
  ms: number;
  /** These three may hold a parameter's value, so they are present only with `traceParams`. */
  params?: Params | undefined;
  resource?: string | undefined;
  message?: string | undefined;
}

/** Where a trace goes: text or JSON lines on standard error, JSON lines added to a file, or a function. */
export type Trace = "console" | "json" | { file: string } | ((event: TraceEvent) => void);

/** Returns the function that writes a trace. A trace that fails warns, and changes no decision. */
export function tracer(trace: Trace, withParams: boolean): (event: TraceEvent) => void {
  const write = writer(trace);
  return ({ params, resource, message, ...event }) => {
    try {
      write(withParams ? { ...event, params: structuredClone(params), resource, message } : event);
    } catch (error) {
      process.emitWarning(`the ClawGuard trace was not written: ${messageOf(error)}`);
    }
  };
}

function writer(trace: Trace): (event: TraceEvent) => void {
  if (typeof trace === "function") return trace;
  if (trace === "console") return (event) => process.stderr.write(line(describe(event)));
  if (trace === "json") return (event) => process.stderr.write(line(JSON.stringify(event)));
  const file = resolve(trace.file);
  return (event) => appendFileSync(file, line(JSON.stringify(event)), { mode: 0o600 });
}

function describe(event: TraceEvent): string {
  return [
    `[clawguard] ${event.outcome} ${event.tool}`,
    event.resource,
    event.params && JSON.stringify(event.params),
    event.strictEffect && `(strict mode would ${event.strictEffect})`,
    event.reason,
    event.rule && `[${event.rule}]`,
    event.message,
    `${event.ms} ms`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Escapes what could move a terminal's cursor, reorder text or start a line. JSON stays JSON. */
function line(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => character.split("").map(escape).join(""))}\n`;
}
