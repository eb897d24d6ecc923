// The values that cross to and from the sidecar. Their names are those of its OpenAPI file.

/** A tool's parameters. They must be plain JSON data. */
export type Params = Record<string, unknown>;

/** How a call that is not allowed is treated. Only `strict`, also spelled `enforce`, blocks it. */
export type Mode = "strict" | "enforce" | "permissive" | "audit" | "debug";

/** Where the request behind a call came from. */
export type Source = "trusted_ui" | "trusted_api" | "system" | "untrusted_dm" | "web_content";

/** The answer to a call. */
export interface Decision {
  /** Whether the call may run. */
  allowed: boolean;
  tool: string;
  effect: "allow" | "deny" | "ask";
  /** Empty for a plain allow. */
  reason: string;
  rule: string;
  message: string;
  /** What the call must run with: a copy of what was judged, or the policy's rewrite of it. */
  params: Params;
  /** Strict mode's answer, where another mode lets the call run. */
  strictEffect?: "deny" | "ask";
  /** The question's id, if it waits in the console's queue. */
  approval?: string;
  mandate?: Mandate;
  state_hash?: string;
}

/** A short-lived token that is bound to one allowed call. */
export interface Mandate {
  mandate_id: string;
  mandate_token: string;
  /** Seconds since 1970. */
  expires_at: number;
  delegation_depth?: number;
  delegation_chain_hash?: string;
  needs?: Needs;
}

/** The evidence that a mandate's checks look at. */
export interface Needs {
  url?: boolean;
  selectors?: string[];
  text?: boolean;
  exit_code?: boolean;
  files?: string[];
}

/** What came of a call. A check whose evidence is left out fails. */
export interface Evidence {
  url?: string;
  text?: string;
  exit_code?: number;
  elements?: Record<string, { count: number; text?: string }>;
  files?: Record<string, { exists: boolean; sha256?: string }>;
}

/** A call as it was really made. */
export interface Report {
  tool: string;
  params?: Params;
  resource?: string;
  evidence?: Evidence;
}

/** The answer to a {@link Report}. */
export interface Verdict {
  verified: boolean;
  reason?: string;
  message?: string;
  /** The session has been stopped, so its further calls are denied. */
  stopped?: boolean;
}

/** The terminal or desktop in which a call is made, raw. The sidecar redacts and hashes it. */
export interface State {
  terminal?: {
    command?: string;
    cwd?: string;
    env?: Record<string, string | undefined>;
    exit_code?: number;
    platform?: string;
    session_id?: string;
    terminal_id?: string;
    transcript?: string;
  };
  desktop?: {
    app_name?: string;
    window_title?: string;
    focused_role?: string;
    focused_name?: string;
    platform?: string;
    tree?: object;
    tree_text?: string;
  };
}
