openapi: 3.1.0
info:
  title: ClawGuard sidecar
  version: "1"
  license: {name: MIT, identifier: MIT}
  description: >-
    Run a call only if the status is 200 and `effect` is `allow`. A body may have 16 MiB. An unknown or repeated key
    is refused. The Unix socket needs no token. An Origin header must be the sidecar's own. A session, a principal
    and a skill may each have 1,024 bytes.
security: [{bearer: []}]
paths:
  /v1/check:
    post:
      operationId: check
      summary: Judge a call, count it, and record a violation
      description: >-
        Each principal has sessions of its own, listed as "PRINCIPAL SESSION", and its calls that name no session share
        one. A skill's folder is held to its pin if it is installed or revoked; any other is read once. A call whose
        mandate cannot be issued, or whose violation cannot be written, is denied. A request that waits has a question
        of its own, which replaces a queued one for the same call and is withdrawn if the caller hangs up. With neither
        a console nor a fleet, it does not wait. Only 83 questions a minute may be over 64 KiB.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}
      responses:
        "200":
          description: The decision, whatever it is
          content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/activate:
    post:
      operationId: activate
      summary: Put a skill in force for the rest of a session
      description: >-
        The session's calls then need a grant from the skill that they name, or else from any active one, and a block
        from none. A call counts against the skill that grants it and has calls left. A policy's rule about an active
        skill can stop any call, but allows only one that this skill grants. An active skill that cannot be resolved
        denies every call, in every mode. With an untied token the skill binds every principal in that session, as does
        a stop of the session that is listed with no principal. Neither affects the calls of a tied token.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Activation"}}}
      responses:
        "200":
          description: It is active
          content: {application/json: {schema: {$ref: "#/components/schemas/Activation"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/verify:
    post:
      operationId: verify
      summary: Compare what was done with its mandate, once
      description: >-
        A mandate from /v1/check covers that one call, as it was sent or as the policy rewrote it. One from
        /v1/authorize covers its scopes, and is verified against any of them, with the checks of all. A resource with a
        * is a pattern, and a match must also pass the policy and the manifest. Paths are compared by where they lead,
        URLs as parsed, and commands word by word, so "git *" does not cover "git log; rm x". For a tool of no known
        kind the resource is text, and no pattern covers one with a ".." segment. The checks are those of every allow,
        or approved ask, that decided one of the call's actions, and letter case counts in them. With mandate_id and
        actual, as Predicate's verifier sends them, a report that says verified when the sidecar does not gets 403.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
      responses:
        "200":
          description: The verdict, whatever it is
          content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/delegate:
    post:
      operationId: delegate
      summary: Make a narrower mandate for another principal
      description: >-
        The child lies within one of its parent's scopes, ends no later, and has its parent's checks as well as its own.
        It is judged and counted as a call of the root's principal, skill and session. A call that needs approval cannot
        be delegated. A mandate from /v1/check can be handed on as it is, and narrowed only if its resource is a pattern
        and its only parameter. A tied token can verify and delegate only its principal's mandates, and can revoke those
        and their descendants.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Delegation"}}}
      responses:
        "200":
          description: The child
          content: {application/json: {schema: {$ref: "#/components/schemas/Mandate"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/revoke:
    post:
      operationId: revoke
      summary: Revoke a mandate, and all that were delegated from it
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [mandate_token], properties: {mandate_token: {type: string}}}
      responses:
        "200":
          description: It is revoked
          content:
            application/json:
              schema: {type: object, required: [mandate_id], properties: {mandate_id: {type: string}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/authorize:
    post:
      operationId: authorize
      summary: Judge actions on resources, as Predicate's sidecar is asked to
      description: >-
        /authorize is the same. Unknown keys are ignored. Run the actions only if `allowed` is true. It enforces, counts
        and records as /v1/check does, and an allow always has a mandate. An action such as cli.exec, file.read,
        http.fetch or browser.navigate is judged as its kind, with that kind's protections. A rule on the name itself
        decides, unless one on the kind is stricter. All scopes must pass. A refused request spends none of the
        session's limit, unless it races another call for the last of it. If several scopes need approval, all are queued,
        and no approval is used until each has one.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Authorization"}}}
      responses:
        "200":
          description: Every scope is allowed
          content: {application/json: {schema: {$ref: "#/components/schemas/Authorized"}}}
        "400":
          description: It cannot be read. The reason starts with INVALID_REQUEST
          content: {application/json: {schema: {$ref: "#/components/schemas/Authorized"}}}
        "403":
          description: A scope is refused
          content: {application/json: {schema: {$ref: "#/components/schemas/Authorized"}}}
        default: {$ref: "#/components/responses/Refused"}
  /v1/mandates/{id}:
    get:
      operationId: describeMandate
      summary: Describe a mandate from /v1/authorize, for Predicate's verifier
      description: The first 1,000 mandates of each minute, of up to 8 KiB, can be found by id. Others need their token.
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: "Its mandate_id, principal, action, resource, intent_hash, issued_at and expires_at"}
        "404": {description: No such mandate of the caller's stands}
        default: {$ref: "#/components/responses/Refused"}
  /.well-known/jwks.json:
    get:
      operationId: keys
      summary: The public keys of all replicas
      description: >-
        Each process keeps its key in memory, and replaces it hourly. A signature alone does not show that a mandate is
        unused and unrevoked. A date that jumps forward ends mandates early, and one that is set back revives none.
      security: []
      responses:
        "200": {description: A JSON Web Key Set}
        default: {$ref: "#/components/responses/Refused"}
  /health:
    get:
      operationId: health
      summary: Say whether calls can be judged
      security: []
      responses:
        "200": {description: The policy loads and the store answers}
        "503": {description: Calls are being denied; the log says why}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      description: clawguard_decisions_total by effect and reason, clawguard_decision_duration_seconds, and the process's own.
      responses:
        "200": {description: The text format}
        default: {$ref: "#/components/responses/Refused"}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This file
      security: []
      responses:
        "200": {description: This file}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  responses:
    Refused:
      description: >-
        The request was not carried out. 400 it cannot be read; 401 the token is missing or wrong, or a mandate is unknown
        or expired; 403 a foreign Host or Origin, another principal's name or mandate, or a child that is not allowed;
        404 or 405 no such route; 408 it was sent too slowly; 413 or 431 it is too large; 503 the store is down.
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
  schemas:
    Request:
      type: object
      required: [tool]
      additionalProperties: false
      properties:
        tool: {type: string}
        params: {type: object}
        masked_params: {type: object, description: "If params or resource hold secrets, what a person who is asked may see instead. No record or message then quotes the call"}
        skill: {type: string, maxLength: 1024, description: "An id, an ENS name, either with @VERSION, or a folder on the sidecar's machine"}
        session: {type: string, maxLength: 1024}
        cwd: {type: string}
        source: {type: string, description: "trusted_ui, trusted_api, system, untrusted_dm or web_content"}
        principal: {type: string, maxLength: 1024}
        tenant_id: {type: string}
        labels: {type: array, items: {type: string}}
        resource: {type: string, description: What a tool of no known kind acts on}
        wait: {type: number, minimum: 0, maximum: 300, description: Seconds for which a question may wait for a person. No answer denies}
        mandate: {type: boolean, description: Ask for a mandate}
        ttl_seconds: {type: integer, minimum: 0, maximum: 3600, description: The mandate's life. The default is 300}
        state: {$ref: "#/components/schemas/State"}
    Reply:
      type: object
      required: [tool, effect, reason, rule, message]
      additionalProperties: false
      properties:
        tool: {type: string}
        effect: {enum: [allow, deny, ask]}
        reason: {type: string, description: Empty for a plain allow}
        rule: {type: string}
        message: {type: string}
        strictEffect: {enum: [deny, ask], description: "Strict mode's answer, where another mode lets the call run"}
        params: {type: object, description: "If present, the call must run with these"}
        approval: {type: string, description: The question is in the queue. Send the same call again for its answer}
        mandate: {$ref: "#/components/schemas/Mandate"}
        state_hash: {type: string}
    Activation:
      type: object
      required: [session, skill]
      additionalProperties: false
      properties:
        session: {type: string}
        skill: {type: string}
    Mandate:
      type: object
      description: An allow has one if it was asked for, or if a rule has require_verification. Its claims may have 4 MiB, and hold no parameter in clear but the resource.
      required: [mandate_id, mandate_token, expires_at]
      properties:
        mandate_id: {type: string}
        mandate_token: {type: string}
        expires_at: {type: integer, description: Seconds since 1970}
        delegation_depth: {type: integer}
        delegation_chain_hash: {type: string}
        needs: {$ref: "#/components/schemas/Needs"}
    Needs:
      type: object
      description: The evidence that /v1/verify will look at. It is absent if no rule requires any.
      properties:
        url: {type: boolean}
        selectors: {type: array, items: {type: string}}
        text: {type: boolean}
        exit_code: {type: boolean}
        files: {type: array, items: {type: string}}
    Report:
      type: object
      description: The call as it was really made, and what came of it.
      anyOf: [{required: [mandate_token, tool]}, {required: [mandate_id, actual]}]
      properties:
        mandate_id: {type: string, description: "Predicate's spelling, with actual"}
        actual: {type: object, description: "Its action, resource, final_url and exit_code are read"}
        mandate_token: {type: string}
        tool: {type: string}
        params: {type: object}
        resource: {type: string}
        evidence: {$ref: "#/components/schemas/Evidence"}
    Evidence:
      type: object
      description: A check whose evidence is left out fails.
      additionalProperties: false
      properties:
        url: {type: string, description: "The page's, after the action"}
        text: {type: string, description: "The page's visible text, or the tool's output"}
        exit_code: {type: integer}
        elements:
          type: object
          description: By selector, as the mandate spells it
          additionalProperties:
            type: object
            required: [count]
            properties:
              count: {type: integer}
              text: {type: string, description: "That of all the matches, joined by line breaks"}
        files:
          type: object
          description: By path, as the mandate spells it
          additionalProperties:
            type: object
            required: [exists]
            properties:
              exists: {type: boolean}
              sha256: {type: string, description: "In hex, for a regular file"}
    Verdict:
      type: object
      required: [verified]
      properties:
        verified: {type: boolean}
        reason:
          type: string
          description: >-
            Why not. These are violations: action_mismatch, resource_mismatch and intent_mismatch (another tool, resource
            or parameters), not_allowed (within the mandate, but the rules refuse it) and check_failed. These are not:
            mandate_not_found, mandate_expired, mandate_revoked and mandate_used.
        message: {type: string}
        stopped: {type: boolean, description: The session has been stopped}
    Delegation:
      type: object
      required: [parent_mandate_token, target_agent_id, requested_action, requested_resource]
      properties:
        parent_mandate_token: {type: string}
        target_agent_id: {type: string}
        requested_action: {type: string}
        requested_resource: {type: string}
        params: {type: object, description: "Those of the parent's call, for a policy with conditions on them"}
        intent_hash: {type: string}
        ttl_seconds: {type: integer}
    Scope:
      type: object
      required: [action, resource]
      properties:
        action: {type: string}
        resource: {type: string}
        matched_rule: {type: string, readOnly: true}
    Authorization:
      type: object
      description: It needs a principal, unless its token is tied to one, and either an action and a resource or scopes.
      properties:
        principal: {type: string, maxLength: 1024}
        action: {type: string}
        resource: {type: string}
        scopes: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Scope"}}
        intent_hash: {type: string, maxLength: 1024}
        labels: {type: array, items: {type: string}, description: "For when.labels. source:NAME gives the source; of several, the least trusted"}
        context: {description: "Its source, tenant_id, session_id, skill and cwd are the call's. For a tool of no known kind, all are parameters for conditions"}
        session: {type: string, maxLength: 1024}
        skill: {type: string, maxLength: 1024}
        ttl_seconds: {type: integer, minimum: 0, maximum: 3600}
        state: {$ref: "#/components/schemas/State"}
    Authorized:
      type: object
      required: [allowed, reason, mandate_id, violated_rule, missing_labels]
      properties:
        allowed: {type: boolean}
        reason:
          type: string
          description: >-
            It starts with allowed, explicit_deny (a rule, a block, a protection or a failure), no_matching_policy
            (nothing grants it), missing_required_verification (it lacks missing_labels, or needs approval) or
            rate_limit_exceeded (the session's limit). With several scopes, it ends with the one that was refused.
        mandate_id: {type: [string, "null"]}
        violated_rule: {type: [string, "null"]}
        missing_labels: {type: array, items: {type: string}}
        mandate_token: {type: string}
        scopes_authorized: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        message: {type: string}
        approval: {type: string}
        needs: {$ref: "#/components/schemas/Needs"}
        state_hash: {type: string}
    State:
      type: object
      description: >-
        One of the two, raw. The sidecar redacts and hashes it, and keeps only the hash. An allowed call with a state is
        noted for `audit list --allowed`. The hash is Predicate's. In terminal:v1.0, colours, times and spacing do not
        count, nor the transcript past 10,240 characters. In desktop:v1.0, case, spacing and the order of siblings do not
        count, nor nodes past 10 deep or 50 wide. A variable is redacted if its name starts with AWS_, AZURE_, GCP_,
        GOOGLE_ or CLAWGUARD_, ends with _KEY, _SECRET, _TOKEN or _PASSWORD, or is DATABASE_URL or REDIS_URL. The
        platform, ~ and a relative cwd default to the sidecar's own. The hash differs from that of Predicate's TypeScript
        SDK where env has a CLAWGUARD_ variable. It can also differ where siblings' names part at rare Han characters or
        at letters newer than Unicode 6.2, as ClawGuard sorts them as English does in ICU 78, and the SDK by its locale.
      additionalProperties: false
      properties:
        terminal:
          type: object
          properties:
            command: {type: string}
            cwd: {type: string}
            env: {type: object, additionalProperties: {type: string}}
            exit_code: {type: integer}
            platform: {enum: [linux, darwin, win32]}
            session_id: {type: string}
            terminal_id: {type: string}
            transcript: {type: string}
        desktop:
          type: object
          properties:
            app_name: {type: string}
            window_title: {type: string}
            focused_role: {type: string}
            focused_name: {type: string}
            platform: {enum: [linux, darwin, win32]}
            tree: {type: object, description: "Nested {role, name, children}"}
            tree_text: {type: string}
