"""Authorizes a call, runs it, and verifies it. Every adapter goes through here."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ._answers import Decision, Evidence
from ._client import CallOptions, Params, is_waived
from ._errors import ClawGuardError, VerificationError
from ._evidence import EvidenceHook, Observer, of_files, of_result
from ._guard import Guard, GuardOptions, guard_of
from ._steps import Steps, arun, call, run

if TYPE_CHECKING:
    from typing_extensions import Unpack

Dispatch = TypeVar("Dispatch", bound=Callable[..., Any])
# Given the tool and its parameters, it returns what else is to be said of the call.
OptionsHook = Callable[[str, Any], CallOptions]


def guarded(
    guard: Guard,
    tool: str,
    params: Params | None,
    execute: Callable[[dict[str, Any]], Any],
    *,
    options: Mapping[str, Any] | None = None,
    observe: Observer = of_result,
    hook: EvidenceHook | None = None,
) -> Steps[Any]:
    """Returns what `execute` makes of the parameters that were judged."""
    decision = yield from guard._client.authorize(tool, params, options or {})
    if not decision.mandate:
        return (yield call(execute, decision.params))
    return (yield from _verified(guard, decision, lambda: execute(decision.params), observe, hook))


def _verified(
    guard: Guard, decision: Decision, work: Callable[[], Any], observe: Observer, hook: EvidenceHook | None
) -> Steps[Any]:
    try:
        result = yield call(work)
    except Exception as error:
        # It may have had its effects all the same. The caller is owed the tool's own error.
        try:
            yield from _report(guard, decision, error, observe, hook)
        except VerificationError as failure:
            raise error from failure
        raise
    if inspect.isawaitable(result):  # a plain function handed back a coroutine, so nothing has run yet
        return arun(_verified(guard, decision, lambda: result, observe, hook))
    yield from _report(guard, decision, result, observe, hook)
    return result


def _report(guard: Guard, decision: Decision, result: Any, observe: Observer, hook: EvidenceHook | None) -> Steps[None]:
    assert decision.mandate
    needs = decision.mandate.needs
    evidence: Evidence = {}
    fault = None
    try:
        evidence = yield from observe(needs, result)
        if needs.files:
            evidence["files"] = yield from of_files(needs.files, decision._report.get("cwd", ""))
        if hook:
            evidence.update((yield call(hook, decision, result)) or {})
    except Exception as error:
        evidence, fault = {}, error  # the sidecar must still hear of the call, and fails what it cannot check
    try:
        yield from guard._client.verify(decision, evidence, None, None, None)
    except VerificationError as failure:
        if not is_waived(failure.verdict):
            raise failure from fault
    if fault:
        raise fault


def wrap_with_clawguard(
    dispatch: Dispatch,
    guard: Guard | None = None,
    *,
    evidence: EvidenceHook | None = None,
    call_options: OptionsHook | None = None,
    **options: "Unpack[GuardOptions]",
) -> Dispatch:
    """Guards `dispatch(tool, params, ...)`, which may be a coroutine function. Further arguments are not judged.

    Give a guard, or the options for a new one. The wrapper raises DeniedError before the call, or VerificationError
    after it.
    """
    signature = _signature(dispatch)
    own = guard_of(guard, options)

    def steps(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Steps[Any]:
        if len(args) < 2:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        tool, params, *rest = args
        more = call_options(tool, params) if call_options else None
        return guarded(own, tool, params, lambda p: dispatch(tool, p, *rest, **kwargs), options=more, hook=evidence)

    @functools.wraps(dispatch, updated=())
    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        return await arun(steps(args, kwargs))

    @functools.wraps(dispatch, updated=())
    def blocking(*args: Any, **kwargs: Any) -> Any:
        return run(steps(args, kwargs))

    is_async = inspect.iscoroutinefunction(dispatch) or inspect.iscoroutinefunction(type(dispatch).__call__)
    return cast(Dispatch, awaiting if is_async else blocking)


def _signature(dispatch: Callable[..., Any]) -> inspect.Signature:
    """Refuses a function whose parameters would reach it by some way that is not judged."""
    try:
        signature = inspect.signature(dispatch)
    except (TypeError, ValueError) as error:
        raise ClawGuardError(f"a {type(dispatch).__name__} cannot be guarded: {error}") from None
    first = list(signature.parameters.values())[:2]
    if len(first) < 2 or any(p.kind not in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in first):
        raise ClawGuardError(f"a function of {signature} cannot be guarded; it must start with (tool, params)")
    return signature
