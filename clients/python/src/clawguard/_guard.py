"""The guard that programs hold."""

import asyncio
import os
import weakref
from typing import TYPE_CHECKING, Literal, TypedDict

from ._answers import Decision, Evidence, Mandate, Verdict
from ._client import CallOptions, Client, Held, Params
from ._errors import ClawGuardError
from ._link import Link, StrPath, absolute
from ._steps import arun, run
from ._trace import Trace

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_APPROVAL_SECONDS = 300
MAX_TIMEOUT_SECONDS = 86_400

Mode = Literal["strict", "enforce", "permissive", "audit", "debug"]
Tracing = Trace | Literal["console", "json"] | Literal[False]


class GuardOptions(TypedDict, total=False):
    """The options of Guard, for the wrappers that make one."""

    skill: StrPath | None
    policy: StrPath | None
    mode: Mode | None
    workspace: StrPath | None
    session: str | None
    principal: str | None
    source: str | None
    url: str | None
    socket: StrPath | None
    token: str | None
    binary: StrPath | None
    timeout: float
    approval_timeout: float
    trace: Tracing | None


class Guard:
    """Puts calls to a sidecar. Threads, event loops and forked processes may share one.

    It uses `url` with `token`, or `socket`, or the CLAWGUARD_ variables of those names. With none, the first call
    starts a private sidecar, which is the only kind that `policy`, `mode` and `workspace` can be set for.
    Times are in seconds. Each method has an asyncio twin whose name starts with `a`.
    """

    def __init__(
        self,
        *,
        skill: StrPath | None = None,
        policy: StrPath | None = None,
        mode: Mode | None = None,
        workspace: StrPath | None = None,
        session: str | None = None,
        principal: str | None = None,
        source: str | None = None,
        url: str | None = None,
        socket: StrPath | None = None,
        token: str | None = None,
        binary: StrPath | None = None,
        timeout: float = 5,
        approval_timeout: float = 0,
        trace: Tracing | None = None,
    ) -> None:
        if not 0 < timeout <= MAX_TIMEOUT_SECONDS:
            raise ClawGuardError(f"timeout is in seconds, above 0 and up to {MAX_TIMEOUT_SECONDS}; it is {timeout}")
        if not 0 <= approval_timeout <= MAX_APPROVAL_SECONDS:
            raise ClawGuardError(f"approval_timeout is in seconds, from 0 to {MAX_APPROVAL_SECONDS}")
        for name, value in {"skill": skill, "policy": policy, "mode": mode, "workspace": workspace}.items():
            if value is not None and not (isinstance(value, str | os.PathLike) and value):
                raise ClawGuardError(f"{name} is {value!r}; give a name or a path, or leave it out")
        for name, text in {"session": session, "principal": principal, "source": source}.items():
            if not isinstance(text, str | None):
                raise ClawGuardError(f"{name} is a {type(text).__name__}; give a str")
        flags = {"policy": policy and absolute(policy), "mode": mode, "workspace": workspace and absolute(workspace)}
        if trace is None and mode == "debug":
            trace = "console"
        tracer = trace if isinstance(trace, Trace) else Trace(trace) if trace else None
        link = Link(url, socket, token, binary, {name: value for name, value in flags.items() if value})

        self._client = client = Client(link, {}, timeout, tracer, permissive=mode == "permissive")
        defaults = {
            "session": session or os.urandom(16).hex(),
            "skill": skill and client.skill(skill),
            "principal": principal,
            "source": source,
            "wait": approval_timeout,
        }
        client.defaults = {name: value for name, value in defaults.items() if value}
        self._close = weakref.finalize(client, link.close)

    @property
    def session(self) -> str:
        """The session whose limits this guard's calls count against."""
        return str(self._client.defaults["session"])

    def check(self, tool: str, params: Params | None = None, **options: "Unpack[CallOptions]") -> Decision:
        """Judges and counts a call. Whatever goes wrong is a decision to deny."""
        return run(self._client.check(tool, params, options))

    async def acheck(self, tool: str, params: Params | None = None, **options: "Unpack[CallOptions]") -> Decision:
        """See `check`."""
        return await arun(self._client.check(tool, params, options))

    def authorize(self, tool: str, params: Params | None = None, **options: "Unpack[CallOptions]") -> Decision:
        """As `check`, but raises DeniedError unless the call is allowed."""
        return run(self._client.authorize(tool, params, options))

    async def aauthorize(self, tool: str, params: Params | None = None, **options: "Unpack[CallOptions]") -> Decision:
        """See `authorize`."""
        return await arun(self._client.authorize(tool, params, options))

    def verify(
        self,
        mandate: Held,
        evidence: Evidence | None = None,
        *,
        tool: str | None = None,
        params: Params | None = None,
        resource: str | None = None,
    ) -> Verdict:
        """Reports what was done, once. It raises VerificationError unless that is verified.

        Given a decision, the call that it allowed stands in for `tool`, `params` and `resource`.
        """
        return run(self._client.verify(mandate, evidence, tool, params, resource))

    async def averify(
        self,
        mandate: Held,
        evidence: Evidence | None = None,
        *,
        tool: str | None = None,
        params: Params | None = None,
        resource: str | None = None,
    ) -> Verdict:
        """See `verify`."""
        return await arun(self._client.verify(mandate, evidence, tool, params, resource))

    def delegate(self, parent: Held, *, to: str, action: str, resource: str, ttl_seconds: int | None = None) -> Mandate:
        """Makes a narrower mandate for another principal, or raises DeniedError."""
        return run(self._client.delegate(parent, to, action, resource, ttl_seconds))

    async def adelegate(
        self, parent: Held, *, to: str, action: str, resource: str, ttl_seconds: int | None = None
    ) -> Mandate:
        """See `delegate`."""
        return await arun(self._client.delegate(parent, to, action, resource, ttl_seconds))

    def revoke(self, mandate: Held) -> None:
        """Revokes a mandate, and all that were delegated from it."""
        run(self._client.revoke(mandate))

    async def arevoke(self, mandate: Held) -> None:
        """See `revoke`."""
        await arun(self._client.revoke(mandate))

    def activate(self, skill: StrPath, *, session: str | None = None) -> None:
        """Puts a skill in force for the rest of the session."""
        run(self._client.activate(skill, session))

    async def aactivate(self, skill: StrPath, *, session: str | None = None) -> None:
        """See `activate`."""
        await arun(self._client.activate(skill, session))

    def close(self) -> None:
        """Closes the connections, and stops a private sidecar. Later calls are denied."""
        self._close()

    async def aclose(self) -> None:
        """See `close`."""
        await asyncio.to_thread(self._close)

    def __enter__(self) -> "Guard":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> "Guard":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __deepcopy__(self, _: object) -> "Guard":
        return self  # frameworks copy what they are given, and a copy must count against the same limits


def guard_of(guard: Guard | None, options: GuardOptions) -> Guard:
    """Returns the guard that a wrapper was given, or makes one from its options."""
    if guard is None:
        return Guard(**options)
    if not isinstance(guard, Guard):
        raise ClawGuardError(f"guard is a {type(guard).__name__}; give a Guard, or options by name, such as skill=...")
    if options:
        raise ClawGuardError(f"{', '.join(options)} cannot be set for a guard that exists; give them to Guard()")
    return guard
