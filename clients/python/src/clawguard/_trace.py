"""Traces decisions and verdicts, one a line."""

import json
import logging
import os
import sys
import time
from collections.abc import Mapping
from typing import Any, Literal, TextIO

from ._answers import Decision, Verdict
from ._errors import ClawGuardError
from ._link import StrPath, absolute


class Trace:
    """Writes to standard error, a stream, or the end of a file.

    Parameters, resources and the messages that may quote them are left out unless `values` is set. A JSON line has
    the same keys as the JavaScript client's.
    """

    def __init__(
        self, form: Literal["console", "json"] = "console", to: StrPath | TextIO | None = None, *, values: bool = False
    ) -> None:
        if form not in ("console", "json"):
            raise ClawGuardError(f"a trace is 'console' or 'json', not {form!r}; for a file, use Trace('json', path)")
        self._json, self._values = form == "json", values
        self._to = absolute(to) if isinstance(to, str | os.PathLike) else to
        try:
            self._write("")
        except OSError as error:
            raise ClawGuardError(f"the trace cannot be written: {error}") from error

    def check(self, decision: Decision, request: Mapping[str, Any], seconds: float) -> None:
        """Traces the decision on a request."""
        facts = {"tool": decision.tool, "outcome": decision.effect, "reason": decision.reason, "rule": decision.rule}
        if decision.strict_effect:
            facts["strictEffect"] = decision.strict_effect
        params = request.get("masked_params", request["params"])
        self._emit("check", facts, {"message": decision.message, "params": params}, request, seconds)

    def verify(self, tool: str, verdict: Verdict, report: Mapping[str, Any], seconds: float) -> None:
        """Traces the verdict on a report."""
        outcome = "verified" if verdict else "unverified"
        facts = {"tool": tool, "outcome": outcome, "reason": verdict.reason, "rule": ""}
        self._emit("verify", facts, {"message": verdict.message}, report, seconds)

    def _emit(
        self, event: str, facts: dict[str, str], values: dict[str, Any], call: Mapping[str, Any], seconds: float
    ) -> None:
        if "resource" in call and "masked_params" not in call:
            values["resource"] = call["resource"]
        shown = {**facts, **values} if self._values else facts
        if self._json:
            head = {"version": 1, "time": time.time_ns() // 1_000_000, "event": event, "session": call["session"]}
            line = json.dumps({**head, **shown, "ms": round(seconds * 1000, 3)})
        else:
            rest = [f"{key}={value!r}" for key, value in shown.items() if value and key not in ("tool", "outcome")]
            tool = repr(facts["tool"])[1:-1]  # repr escapes all that is not printable
            line = " ".join(["clawguard:", facts["outcome"], tool, *rest, f"({seconds * 1000:.1f} ms)"])
        try:
            self._write(line + "\n")
        except (OSError, ValueError) as error:  # the call has been counted, so its decision must stand
            logging.getLogger("clawguard").warning("clawguard: the trace was not written: %s", error)

    def _write(self, text: str) -> None:
        if isinstance(self._to, str):
            with open(self._to, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(text.encode())
        elif stream := self._to or sys.stderr:
            stream.write(text)
            stream.flush()
