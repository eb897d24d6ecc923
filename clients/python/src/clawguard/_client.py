"""The sidecar's routes, written once for blocking and asyncio callers."""

import copy
import json
import logging
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar

from . import _answers as answers
from ._answers import UNAVAILABLE, Decision, Evidence, Mandate, Verdict, error_of, refusal
from ._errors import ClawGuardError, DeniedError, VerificationError
from ._link import Link, StrPath, absolute
from ._params import UnreadableError, snapshot
from ._steps import Steps
from ._trace import Trace

MAX_BODY = 16 << 20
UNREADABLE = "UNREADABLE_CALL"

T = TypeVar("T")
Params = Mapping[str, Any]
Held = Decision | Mandate | str

# A snapshot has no cycle.
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":")).encode
_log = logging.getLogger("clawguard")


class CallOptions(TypedDict, total=False):
    """What may be said of one call, beside its tool and parameters. `state` is sent raw, and the sidecar hashes it.

    If the parameters hold secrets, `masked_params` are what traces and people see instead, and no record has either.
    """

    skill: StrPath
    session: str
    principal: str
    source: str
    cwd: StrPath
    tenant_id: str
    labels: Sequence[str]
    resource: str
    mandate: bool
    ttl_seconds: int
    state: Mapping[str, Any]
    masked_params: Mapping[str, Any]


@dataclass
class Client:
    """`defaults` are the keys of a Request that each call starts with."""

    link: Link
    defaults: dict[str, Any]
    timeout: float
    trace: Trace | None
    permissive: bool

    def skill(self, skill: StrPath) -> str:
        """Spells a skill so that the sidecar finds a folder wherever it was started."""
        name = os.fspath(skill)
        folder = name is not skill or name == "." or "/" in name or os.sep in name
        return absolute(name) if folder and self.link.local else name

    def check(self, tool: str, params: Params | None, options: Mapping[str, Any]) -> Steps[Decision]:
        started = time.perf_counter()
        if options and (unknown := options.keys() - CallOptions.__optional_keys__):
            raise TypeError(f"a call has no option {min(unknown)!r}; a tool's own parameters go in a dict")
        request = {**self.defaults, "tool": tool, "params": {}}
        try:
            own = self._describe(request, params, options)
            seconds = self.timeout + request.get("wait", 0)
            decision = yield from self._post(tool, b"/v1/check", request, self._reader(request, own), seconds)
        except DeniedError as error:
            decision = error.decision
        if decision.strict_effect:
            self._waived(tool, decision.reason)
        if self.trace:
            self.trace.check(decision, request, time.perf_counter() - started)
        return decision

    def authorize(self, tool: str, params: Params | None, options: Mapping[str, Any]) -> Steps[Decision]:
        decision = yield from self.check(tool, params, options)
        if not decision.allowed:
            raise error_of(decision)
        return decision

    def verify(
        self, held: Held, evidence: Evidence | None, tool: str | None, params: Params | None, resource: str | None
    ) -> Steps[Verdict]:
        started = time.perf_counter()
        report = {**(held._report if isinstance(held, Decision) else {}), "mandate_token": _token_of(held)}
        report |= _given(tool=tool, resource=resource)
        name, session = report.get("tool", "the call"), report.pop("session", self.defaults["session"])
        report.pop("cwd", None)
        masked = report.pop("masked_params", None)
        try:
            if params is not None:
                report["params"] = snapshot(params)[1]
            if evidence:  # output that was cut inside a character must not make the report unreadable
                report["evidence"] = json.loads(_encode(snapshot(evidence)[1]).encode(errors="replace"))
            verdict = yield from self._post(name, b"/v1/verify", report, answers.read_verdict, self.timeout)
        except UnreadableError as error:
            verdict = Verdict(False, UNREADABLE, str(error))
        except DeniedError as error:
            verdict = Verdict(False, error.reason, str(error).removeprefix(f"{name} is denied: "))
        if self.trace:
            traced = {**report, "session": session, **_given(masked_params=masked)}
            self.trace.verify(name, verdict, traced, time.perf_counter() - started)
        if is_waived(verdict):
            self._waived(name, verdict.reason)
        if not verdict.verified:
            raise VerificationError(name, verdict)
        return verdict

    def delegate(self, parent: Held, to: str, action: str, resource: str, ttl_seconds: int | None) -> Steps[Mandate]:
        request = _given(
            parent_mandate_token=_token_of(parent),
            target_agent_id=to,
            requested_action=action,
            requested_resource=resource,
            ttl_seconds=ttl_seconds,
        )
        return self._post("delegate", b"/v1/delegate", request, answers.read_mandate, self.timeout)

    def revoke(self, held: Held) -> Steps[str]:
        request = {"mandate_token": _token_of(held)}
        return self._post("revoke", b"/v1/revoke", request, answers.read_mandate_id, self.timeout)

    def activate(self, skill: StrPath, session: str | None) -> Steps[str]:
        request = {"session": session or self.defaults["session"], "skill": self.skill(skill)}
        return self._post("activate", b"/v1/activate", request, answers.read_activation, self.timeout)

    def _waived(self, tool: str, reason: str) -> None:
        level = logging.WARNING if self.permissive else logging.INFO
        _log.log(level, "clawguard: %r runs, though strict mode would stop it: %s", tool, reason)

    def _describe(self, request: dict[str, Any], params: Params | None, options: Mapping[str, Any]) -> dict[str, Any]:
        """Completes a request, and returns the parameters to run with."""
        tool = request["tool"]
        if not isinstance(tool, str):
            raise refusal("the call", UNREADABLE, f"its tool's name is a {type(tool).__name__}, not a str")
        try:
            own, request["params"] = snapshot(params)
            if options:
                request |= snapshot(_given(**options))[1]
                if skill := options.get("skill"):
                    request["skill"] = self.skill(skill)
            if self.link.local:  # a relative path means what it would to the tool
                request["cwd"] = absolute(request["cwd"]) if "cwd" in request else os.getcwd()
        except UnreadableError as error:
            raise refusal(tool, UNREADABLE, str(error)) from None
        except OSError as error:
            raise refusal(tool, UNREADABLE, f"the current folder cannot be found: {error}") from None
        return own

    @staticmethod
    def _reader(request: dict[str, Any], own: dict[str, Any]) -> Callable[[Any], Decision]:
        def read(reply: Any) -> Decision:
            decision = answers.read_decision(reply)
            if decision.allowed and decision.tool != request["tool"]:
                raise ValueError("it is about another tool")
            if decision.mandate:
                decision._report = {
                    key: request[key]
                    for key in request.keys() & {"tool", "resource", "session", "cwd", "masked_params"}
                }
                decision._report["params"] = copy.deepcopy(reply.get("params", request["params"]))
            if "params" not in reply:
                decision.params = own
            return decision

        return read

    def _post(self, tool: str, path: bytes, request: Params, read: Callable[[Any], T], seconds: float) -> Steps[T]:
        """Returns what `read` makes of a 200. Anything else raises a denial."""
        if self.link.closed:
            raise refusal(tool, UNAVAILABLE, "the guard is closed")
        try:
            body = _encode(request).encode()
        except UnicodeEncodeError:
            raise refusal(tool, UNREADABLE, "a str in it has a lone surrogate, so it is not Unicode text") from None
        except (TypeError, ValueError) as error:
            raise refusal(tool, UNREADABLE, f"it cannot be written as JSON: {error}") from None
        if len(body) > MAX_BODY:
            raise refusal(tool, UNREADABLE, f"it has {len(body)} bytes as JSON, and the limit is {MAX_BODY}")
        try:
            status, data = yield from self.link.pool.post(path, body, seconds)
        except TimeoutError:
            raise refusal(tool, UNAVAILABLE, f"{self.link.name} gave no answer within {seconds:g} s") from None
        except OSError as error:
            raise refusal(tool, UNAVAILABLE, f"{self.link.name} is unavailable: {error}") from None
        try:
            reply = json.loads(data.decode())
            if status == 200:
                return read(reply)
            refused = answers.read_decision(reply)
        except (ValueError, RecursionError) as error:
            why = f"{self.link.name} gave an answer with status {status} that cannot be read: {error}"
            raise refusal(tool, UNAVAILABLE, why) from None
        reason = refused.reason if 400 <= status < 500 and refused.reason else UNAVAILABLE
        raise refusal(tool, reason, refused.message)


def is_waived(verdict: Verdict) -> bool:
    """Whether a check failed in a mode that only records it. Strict mode would have stopped the session."""
    return verdict.reason == "check_failed" and not verdict.stopped


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _token_of(held: Held) -> str:
    mandate = held.mandate if isinstance(held, Decision) else held
    if mandate is None:
        raise ClawGuardError("this decision has no mandate; ask for one with mandate=True")
    return mandate if isinstance(mandate, str) else mandate.token
