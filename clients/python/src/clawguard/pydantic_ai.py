"""Guards PydanticAI agents. It follows the source of 2.33, and is tested against a stand-in, not the library."""

import dataclasses
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from pydantic_ai.agent import AbstractAgent, WrapperAgent
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ModelRetry, ToolFailed

from ._errors import ClawGuardError, DeniedError, VerificationError
from ._evidence import EvidenceHook
from ._guard import Guard, GuardOptions, guard_of
from ._steps import arun
from ._wrap import guarded

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["ClawGuardCapability", "guard_agent"]


class ClawGuardCapability(AbstractCapability[Any]):  # type: ignore[misc]
    """A capability for Agent. A call that is denied, or not verified, reaches the model as a failed tool call."""

    def __init__(
        self, guard: Guard | None = None, *, evidence: EvidenceHook | None = None, **options: "Unpack[GuardOptions]"
    ) -> None:
        super().__init__()
        self.guard, self._evidence = guard_of(guard, options), evidence

    def get_ordering(self) -> Any:
        """Goes innermost, so that it judges a call after the other capabilities have changed it."""
        return CapabilityOrdering(position="innermost")

    async def wrap_tool_execute(
        self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        """Guards a call, whose arguments have been validated."""
        try:
            return await arun(guarded(self.guard, call.tool_name, args, handler, hook=self._evidence))
        except (DeniedError, VerificationError) as error:
            raise ToolFailed(str(error)) from error

    async def wrap_output_process(
        self, ctx: Any, *, output_context: Any, output: Any, handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        """Guards an output function as a tool of its name. If it is denied, the model is asked for another output."""
        if not output_context.has_function:
            return await handler(output)
        if not (name := output_context.function_name):
            raise ClawGuardError(
                "PydanticAI does not say which of these output functions would run, so none can be judged;"
                " give each as a ToolOutput, not together in a NativeOutput or PromptedOutput"
            )
        key = _sole_argument(output_context)

        def execute(judged: dict[str, Any]) -> Any:
            return handler(judged[key] if key else judged)

        try:
            return await arun(guarded(self.guard, name, {key: output} if key else output, execute, hook=self._evidence))
        except (DeniedError, VerificationError) as error:
            raise ModelRetry(str(error)) from error


def _sole_argument(context: Any) -> str | None:
    """Returns the name of the one argument that the hook gets bare, or None if it gets a dict or a model of them."""
    if context.object_def is None:
        return "text"
    names, kind = list(context.object_def.json_schema.get("properties", {})), context.output_type
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "model_fields") or hasattr(kind, "__total__")
    return names[0] if len(names) == 1 and not (isinstance(kind, type) and is_record) else None


class _GuardedAgent(WrapperAgent):  # type: ignore[misc]
    def __init__(self, wrapped: Any, capability: ClawGuardCapability) -> None:
        super().__init__(wrapped)
        self._guarding = capability

    def iter(self, *args: Any, capabilities: Any = None, **kwargs: Any) -> Any:
        """`run`, `run_stream` and their like all start here."""
        return self.wrapped.iter(*args, capabilities=[*(capabilities or ()), self._guarding], **kwargs)

    def realtime(self, *args: Any, capabilities: Any = None, **kwargs: Any) -> Any:
        return self.wrapped.realtime(*args, capabilities=[*(capabilities or ()), self._guarding], **kwargs)


def guard_agent(agent: Any, guard: Guard, *, evidence: EvidenceHook | None = None) -> Any:
    """Returns an agent that adds the capability to each run of this one."""
    if not isinstance(agent, AbstractAgent):
        raise ClawGuardError(f"a {type(agent).__name__} cannot be guarded; give the Agent")
    return _GuardedAgent(agent, ClawGuardCapability(guard, evidence=evidence))
