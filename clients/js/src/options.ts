import { resolve } from "node:path";

import { Connection } from "./connection.js";
import { ClawGuardError } from "./errors.js";
import { PrivateSidecar } from "./sidecar.js";
import { isPlain } from "./snapshot.js";
import type { Trace } from "./trace.js";
import type { Mode, Source } from "./wire.js";

/** What describes a `Guard`. With no `url` or `socket`, here or in the environment, it starts a private sidecar. */
export interface GuardOptions {
  /** The skill whose manifest binds the calls: an id, an ENS name or a folder. With none, the policy alone decides. */
  skill?: string | undefined;
  /** A private sidecar's policy file or folder. */
  policy?: string | undefined;
  /** A private sidecar's mode, in place of its policy's. */
  mode?: Mode | undefined;
  /** The folder that a private sidecar's relative rules are about. The default is the current one. */
  workspace?: string | undefined;
  /** Groups the calls that share a limit. The default is random. */
  session?: string | undefined;
  principal?: string | undefined;
  source?: Source | undefined;
  /** A running sidecar's URL. The default is CLAWGUARD_URL. */
  url?: string | undefined;
  /** A running sidecar's Unix socket. The default is CLAWGUARD_SOCKET. */
  socket?: string | undefined;
  /** The default is CLAWGUARD_TOKEN. */
  token?: string | undefined;
  /** The program for a private sidecar. The default is CLAWGUARD_BIN, or `clawguard` on PATH. */
  binary?: string | undefined;
  /** Milliseconds after which a call with no answer is denied. The default is 5000. */
  timeout?: number | undefined;
  /** Further milliseconds for which a call may wait for a person, up to 300000. The default is 0. */
  approvalTimeout?: number | undefined;
  /** Where decisions and verdicts are traced. The default is nowhere, or the console in debug mode. */
  trace?: Trace | undefined;
  /** Adds parameters, resources and messages to the trace. They may hold secrets. */
  traceParams?: boolean | undefined;
}

type Rule = [wanted: string, holds: (value: unknown) => boolean];

const text: Rule = ["text that is not empty", (value) => typeof value === "string" && value !== "" && !value.includes("\0")];
const oneOf = (...words: unknown[]): Rule => [`one of ${words.join(", ")}`, (value) => words.includes(value)];
const milliseconds = (least: number, most: number): Rule => [
  `milliseconds, from ${least} to ${most}`,
  (value) => typeof value === "number" && value >= least && value <= most,
];

const RULES: Record<keyof GuardOptions, Rule> = {
  skill: text,
  policy: text,
  mode: oneOf("strict", "enforce", "permissive", "audit", "debug"),
  workspace: text,
  session: text,
  principal: text,
  source: text,
  url: text,
  socket: text,
  token: text,
  binary: text,
  timeout: milliseconds(1, 3_600_000),
  approvalTimeout: milliseconds(0, 300_000),
  trace: [
    '"console", "json", {file} or a function',
    (value) => value === "console" || value === "json" || typeof value === "function" || (isPlain(value) && typeof value.file === "string"),
  ],
  traceParams: oneOf(true, false),
};

/** Throws on an option that is unknown or wrong. A misspelt `policy` must not leave an agent unguarded. */
export function validate(options: GuardOptions): void {
  if (!isPlain(options)) throw new ClawGuardError('the options must be a plain object, such as { skill: "defi-reader" }');
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(RULES, name)) throw new ClawGuardError(`${name} is not an option; the options are ${Object.keys(RULES).join(", ")}`);
    const [wanted, holds] = RULES[name as keyof GuardOptions];
    if (value !== undefined && !holds(value)) throw new ClawGuardError(`the option ${name} must be ${wanted}`);
  }
}

/** Returns the sidecar that the options, or else the environment, name. */
export function sidecarOf(options: GuardOptions): Connection | PrivateSidecar {
  const env = (name: string) => process.env[name]?.trim() || undefined;
  const explicit = options.url !== undefined || options.socket !== undefined;
  const { url, socket } = explicit ? options : { url: env("CLAWGUARD_URL"), socket: env("CLAWGUARD_SOCKET") };
  const [urlName, socketName] = explicit ? ["the option url", "the option socket"] : ["CLAWGUARD_URL", "CLAWGUARD_SOCKET"];
  const { policy, mode, workspace } = options;
  const flags = { policy, mode, workspace };
  const address = url ? { url } : socket ? { socket: resolve(socket) } : undefined;
  if (!address && options.token) throw new ClawGuardError("a token is for a sidecar that is already running; give its url too");
  if (!address) return new PrivateSidecar(options.binary ?? env("CLAWGUARD_BIN") ?? "clawguard", flags);

  if (url && socket) throw new ClawGuardError(`${urlName} and ${socketName} each name a sidecar; keep one`);
  for (const [name, value] of Object.entries(flags)) {
    if (value !== undefined) {
      throw new ClawGuardError(`${name} cannot be set for the running sidecar that ${url ? urlName : socketName} names; give --${name} to its \`clawguard serve\``);
    }
  }
  return new Connection({ ...address, token: options.token ?? env("CLAWGUARD_TOKEN") });
}
