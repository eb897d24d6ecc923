"""Guards browser-use agents. It follows the source of 0.13.8, and is tested against a stand-in, not the library."""

import json
import os
from typing import TYPE_CHECKING, Any
from urllib.parse import quote_plus

from browser_use import ActionResult, Agent, Tools

from ._answers import Evidence, Needs, refusal
from ._client import UNREADABLE
from ._errors import ClawGuardError, DeniedError, VerificationError
from ._evidence import EvidenceHook, of_result
from ._guard import Guard, GuardOptions, guard_of
from ._steps import Steps, arun, call
from ._wrap import guarded

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["guard_agent", "guard_tools"]

# Built-in actions, under Playwright's names where it has the like. A custom action keeps its own name.
_ACTIONS = {
    **{name: name for name in ("navigate", "search", "click", "scroll", "evaluate", "extract", "screenshot")},
    "input": "fill",
    "send_keys": "press",
    "select_dropdown": "select",
    "upload_file": "upload",
    "go_back": "goBack",
    "save_as_pdf": "pdf",
    "read_file": "readFile",
    "write_file": "writeFile",
    "replace_file": "writeFile",
}
# These only look, wait or finish.
_PASSIVE = {"done", "wait", "switch", "close", "search_page", "find_elements", "find_text", "dropdown_options"}
_ENGINES = {
    "duckduckgo": "https://duckduckgo.com/?q=",
    "google": "https://www.google.com/search?q=",
    "bing": "https://www.bing.com/search?q=",
}
# What Tools.act takes after the action and the session.
_ACT_ARGUMENTS = ("page_extraction_llm", "sensitive_data", "available_file_paths")
_TEXTS = "(selector) => Array.from(document.querySelectorAll(selector), (element) => element.innerText ?? '')"


def guard_tools(
    tools: Any, guard: Guard | None = None, *, evidence: EvidenceHook | None = None, **options: "Unpack[GuardOptions]"
) -> Any:
    """Returns a guarded copy of Tools. An action that is denied, or not verified, gives an ActionResult error."""
    if not isinstance(tools, Tools):
        raise ClawGuardError(f"a {type(tools).__name__} cannot be guarded; give an Agent or its Tools")
    own = guard_of(guard, options)

    async def act(action: Any, browser_session: Any, *args: Any, **kwargs: Any) -> Any:
        action = action.model_copy(deep=True)
        chosen = {name: params for name, params in action.model_dump(exclude_unset=True).items() if params is not None}
        given = dict(zip(_ACT_ARGUMENTS, args, strict=False)) | kwargs
        offered = given.get("available_file_paths") or ()
        used, runner = chosen, tools
        calls: list[tuple[str, dict[str, Any], dict[str, Any]]] = []

        def observe(needs: Needs, _: Any) -> Steps[Evidence]:
            return _observe(browser_session, needs)

        async def proceed(at: int) -> Any:
            if at == len(calls):
                return await runner.act(action, browser_session, *args, **kwargs)
            tool, params, more = calls[at]

            def execute(judged: dict[str, Any]) -> Any:
                if judged != params:
                    raise refusal(
                        tool, UNREADABLE, "the policy rewrites its parameters, and an action cannot take that"
                    )
                return proceed(at + 1)

            if tool == "browser.navigate":
                more = {**more, "resource": params["url"]}
            observer = observe if browser_session else of_result
            return await arun(guarded(own, tool, params, execute, options=more, observe=observer, hook=evidence))

        try:
            if given.get("sensitive_data") and chosen.keys() - _PASSIVE:
                page = await browser_session.get_current_page_url() if browser_session else None
                used, runner = _with_secrets(tools, chosen, given["sensitive_data"], page)
            for name, params in used.items():
                masking = {} if params == chosen[name] else {"masked_params": chosen[name]}
                calls += [(*each, masking) for each in _calls(name, params, offered)]
            return await proceed(0)
        except (DeniedError, VerificationError) as error:
            return ActionResult(error=str(error))

    return _copy(tools, act=act)


def guard_agent(agent: Any, guard: Guard, *, evidence: EvidenceHook | None = None) -> Any:
    """Gives an Agent guarded tools, and returns it. Tools themselves are passed to `guard_tools`."""
    if not isinstance(agent, Agent):
        return guard_tools(agent, guard, evidence=evidence)
    agent.tools = guard_tools(agent.tools, guard, evidence=evidence)
    return agent


def _copy(original: Any, **attributes: Any) -> Any:
    copy = object.__new__(type(original))  # copy.copy would recurse in Tools.__getattr__
    vars(copy).update(vars(original), **attributes)
    return copy


def _with_secrets(tools: Any, chosen: dict[str, Any], secrets: Any, page: str | None) -> tuple[dict[str, Any], Any]:
    """Returns each action's parameters with the page's secrets filled in, and tools that run with just those.

    The library's own method fills them in. It still gets the placeholders to run, as its logs and memory need them.
    """
    used, judged = {}, []
    for name, params in chosen.items():
        try:
            written = tools.registry.registry.actions[name].param_model(**params)
            filled = tools.registry._replace_sensitive_data(written, secrets, page)
        except Exception as error:  # whose text may quote a secret
            why = f"its secrets cannot be filled in ({type(error).__name__}); check that each fits its parameter"
            raise refusal(name, UNREADABLE, why) from None
        before = written.model_dump()
        used[name] = params | {key: value for key, value in filled.model_dump().items() if value != before.get(key)}
        judged.append((name, written, filled))

    def fill(params: Any, sensitive_data: Any, current_url: str | None = None) -> Any:
        name, written, filled = judged.pop(0)
        # On the same page it is not filled in again, as a one-time code would differ.
        if params != written or (
            current_url != page and tools.registry._replace_sensitive_data(params, secrets, current_url) != filled
        ):
            raise refusal(name, UNREADABLE, "the page changed while it was judged, and has other secrets; try again")
        return filled

    return used, _copy(tools, registry=_copy(tools.registry, _replace_sensitive_data=fill))


def _calls(name: str, params: dict[str, Any], offered: Any) -> list[tuple[str, dict[str, Any]]]:
    """Returns the calls to judge for an action: the address or file that it uses, and then itself."""
    if name in _PASSIVE:
        return []
    own = (f"browser.{_ACTIONS[name]}" if name in _ACTIONS else name, params)
    if name == "navigate":
        return [("net.http", {"url": params["url"]}), own]
    if name == "search":
        engine = _ENGINES.get(params.get("engine", "duckduckgo").lower(), "")  # an unknown one is then no URL
        return [("net.http", {"url": engine + quote_plus(params["query"])}), own]
    path = {"upload_file": params.get("path"), "read_file": params.get("file_name")}.get(name)
    if path and (path in offered or os.path.dirname(path)):  # a bare name is in the agent's own scratch folder
        return [("fs.read", {"path": path}), own]
    return [own]


def _observe(session: Any, needs: Needs) -> Steps[Evidence]:
    def texts(selector: str) -> Steps[Any]:
        page = yield call(session.must_get_current_page)
        return json.loads((yield call(page.evaluate, _TEXTS, selector)))

    evidence: Evidence = {}
    if needs.url:
        evidence["url"] = yield call(session.get_current_page_url)
    if needs.text:
        evidence["text"] = "\n".join((yield from texts("body")))
    for selector in needs.selectors:
        found = yield from texts(selector)
        evidence.setdefault("elements", {})[selector] = {"count": len(found), "text": "\n".join(found)}
    return evidence
