"""PydanticAI and browser-use are NOT run here.

These stand-ins have the few interfaces that the adapters use, as read in the source of pydantic-ai 2.33 and
browser-use 0.13.8. The sidecar is real.
"""

import asyncio
import contextlib
import dataclasses
import functools
import importlib
import json
import sys
from types import ModuleType, SimpleNamespace

import pydantic
import pytest

from clawguard import ClawGuardError, Guard, SecureAgent, Trace


@pytest.fixture
def install(monkeypatch):
    def as_module(name, *classes):
        module = ModuleType(name)
        for each in classes:
            each.__module__ = name
            setattr(module, each.__name__, each)
        monkeypatch.setitem(sys.modules, name, module)

    yield as_module
    for adapter in ("clawguard.pydantic_ai", "clawguard.browser_use"):
        sys.modules.pop(adapter, None)


def test_pydantic_ai_stand_in(install, guard):
    class ToolFailed(Exception):
        pass

    class ModelRetry(Exception):
        pass

    class AbstractCapability:
        def __class_getitem__(cls, _):
            return cls

    @dataclasses.dataclass
    class CapabilityOrdering:
        position: str

    class AbstractAgent:
        async def run(self, calls, capabilities=None):
            async with self.iter(calls, capabilities=capabilities) as results:
                return results

    class WrapperAgent(AbstractAgent):
        def __init__(self, wrapped):
            self.wrapped = wrapped

    class Agent(AbstractAgent):
        @contextlib.asynccontextmanager
        async def iter(self, calls, *, capabilities=None):
            [capability] = capabilities
            assert capability.get_ordering().position == "innermost"
            results = []
            for name, args in calls:
                wrap = functools.partial(capability.wrap_tool_execute, None, call=SimpleNamespace(tool_name=name))
                try:
                    results.append(await wrap(tool_def=None, args=args, handler=lambda a: asyncio.sleep(0, a)))
                except ToolFailed as failed:
                    results.append(str(failed))
            yield results

    class Order(pydantic.BaseModel):
        price: int

    install("pydantic_ai")
    install("pydantic_ai.agent", AbstractAgent, WrapperAgent, Agent)
    install("pydantic_ai.capabilities", AbstractCapability, CapabilityOrdering)
    install("pydantic_ai.exceptions", ToolFailed, ModelRetry)

    def finish(name, output, arguments=None, kind=None, has_function=True):
        schema = arguments and SimpleNamespace(json_schema={"properties": dict.fromkeys(arguments)})
        context = SimpleNamespace(has_function=has_function, function_name=name, object_def=schema, output_type=kind)
        wrap = importlib.import_module("clawguard.pydantic_ai").ClawGuardCapability(guard).wrap_output_process
        return asyncio.run(wrap(None, output_context=context, output=output, handler=lambda a: asyncio.sleep(0, a)))

    class Basket(pydantic.BaseModel):
        order: Order

    for output, arguments, kind in [
        (lambda price: {"order": Order(price=price), "note": ""}, ["order", "note"], Order),
        (lambda price: {"price": price}, ["order"], dict),
        (lambda price: Basket(order=Order(price=price)), ["order"], Basket),
    ]:
        assert finish("buy", output(5), arguments, kind) == output(5)
        with pytest.raises(ModelRetry, match="policy"):
            finish("buy", output(50), arguments, kind)
    assert finish("echo", "hello") == finish(None, "hello", has_function=False) == "hello"
    with pytest.raises(ModelRetry, match="policy"):
        finish("shout", "hello")
    with pytest.raises(ClawGuardError, match="ToolOutput"):
        finish(None, "hello")

    calls = [("buy", {"order": Order(price=5)}), ("buy", {"order": Order(price=50)}), ("build", {"exit_code": 1})]
    cheap, dear, broken = asyncio.run(SecureAgent(Agent(), guard).run(calls))
    assert cheap == {"order": Order(price=5)}
    assert "policy" in dear
    assert "not verified" in broken
    with pytest.raises(ClawGuardError, match="give the Agent"):
        SecureAgent(AbstractCapability(), guard)


def test_browser_use_stand_in(install, policy):
    ran = []

    class Action(pydantic.BaseModel, extra="allow"):
        pass

    @dataclasses.dataclass
    class ActionResult:
        error: str | None = None

    class Tools:
        async def act(self, action, browser_session, available_file_paths=None):
            ran.extend(action.model_dump(exclude_unset=True))
            return ActionResult()

    class Agent:
        def __init__(self):
            self.tools = Tools()

        async def step(self, **action):
            return await self.tools.act(action=Action(**action), browser_session=Session(), available_file_paths=["a"])

    class Session:
        async def get_current_page_url(self):
            return "https://shop.example/receipt"

        async def must_get_current_page(self):
            return self

        async def evaluate(self, function, selector):
            return json.dumps(["Thank you"] if selector == "h1" else [])

    install("browser_use", ActionResult, Tools, Agent)
    policy.write_text("""
version: 1
rules:
  - {effect: allow, action: net.http, resource: "https://shop.example/**"}
  - {effect: allow, action: [browser.navigate, browser.search, browser.upload]}
  - {effect: allow, action: browser.click, require_verification: [{url_contains: /receipt}, {element_exists: h1}]}
  - {effect: allow, action: browser.fill, require_verification: {element_exists: form}}
""")
    with Guard(policy=policy) as guard:
        agent = SecureAgent(Agent(), guard)
        for action, allowed in [
            ({"navigate": {"url": "https://shop.example/"}}, True),
            ({"navigate": {"url": "https://other.example/"}}, False),
            ({"search": {"query": "tea"}}, False),
            ({"upload_file": {"index": 1, "path": "a"}}, False),
            ({"evaluate": {"code": "1"}}, False),
            ({"click": {"index": 1}}, True),
            ({"input": {"index": 1, "text": "x"}}, False),
            ({"done": {"text": "bye"}}, True),
        ]:
            assert (asyncio.run(agent.step(**action)).error is None) == allowed, action
    assert ran == ["navigate", "click", "input", "done"]


@pytest.mark.parametrize("mode", ["strict", "audit", "debug"])
def test_browser_use_secrets_are_judged_and_not_recorded(install, policy, tmp_path, mode):
    ran, pages = [], []

    class Action(pydantic.BaseModel, extra="allow"):
        pass

    @dataclasses.dataclass
    class ActionResult:
        error: str | None = None

    class Registry:
        registry = SimpleNamespace(actions=dict.fromkeys(["navigate", "input"], SimpleNamespace(param_model=Action)))

        def _replace_sensitive_data(self, params, sensitive_data, current_url=None):
            text = params.model_dump_json()
            for name, value in sensitive_data.get(current_url, {}).items():
                text = text.replace(f"<secret>{name}</secret>", value)
            return Action.model_validate_json(text)

    class Tools:
        def __init__(self):
            self.registry = Registry()

        async def act(self, action, browser_session, page_extraction_llm=None, sensitive_data=None):
            [params] = action.model_dump().values()
            page = await browser_session.get_current_page_url()
            ran.extend(self.registry._replace_sensitive_data(Action(**params), sensitive_data, page))
            return ActionResult()

    class Session:
        async def get_current_page_url(self):
            return pages.pop(0) if pages else "shop"

    install("browser_use", ActionResult, Tools, type("Agent", (), {}))
    policy.write_text("""
version: 1
rules:
  - {effect: allow, action: [net.http, browser.navigate], resource: "https://shop.example/**"}
  - {effect: allow, action: browser.fill}
  - {effect: allow, action: "*", resource: "https://hush.example/**", require_verification: {url_contains: receipt}}
""")
    secrets = {"shop": {"site": "https://shop.example/hush", "path": "@Hush.other.example", "word": "hush"}}
    told = []
    with Guard(policy=policy, mode=mode, trace=Trace("json", tmp_path / "trace", values=True)) as guard:
        tools = SecureAgent(Tools(), guard)

        def step(**action):
            told.append(asyncio.run(tools.act(Action(**action), Session(), None, secrets)).error)
            return told[-1]

        assert step(navigate={"url": "<secret>site</secret>"}) is None
        pages[:] = ["shop", "elsewhere"]
        assert "the page changed" in step(input={"text": "<secret>word</secret>"})
        assert ran == [("url", "https://shop.example/hush")]
        assert bool(step(navigate={"url": "https://shop.example<secret>path</secret>/"})) == (mode == "strict")
        assert bool(step(navigate={"url": "https://<secret>word</secret>.example/"})) == (mode == "strict")
    kept = b"".join(file.read_bytes() for file in [tmp_path / "trace", *tmp_path.glob("home/**/*")] if file.is_file())
    assert b"<secret>path</secret>" in kept
    assert b"VERIFICATION_FAILED" in kept
    assert b"hush" not in (kept + str(told).encode()).lower()
