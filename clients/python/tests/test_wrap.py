import asyncio
import dataclasses
import datetime
import enum
import io
import json
import subprocess
from decimal import Decimal
from pathlib import Path

import pydantic
import pytest

from clawguard import ClawGuardError, DeniedError, SecureAgent, Trace, VerificationError, wrap_with_clawguard


def echo(tool, params=None, context=None):
    return params if context is None else context


@pytest.fixture(params=["plain", "async", "returns a coroutine"])
def wrap(request, guard):
    """Guards a function as each kind of dispatch, and gives back a blocking one."""

    def make(function, **options):
        async def awaiting(tool, params):
            await asyncio.sleep(0)
            return function(tool, params)

        if request.param == "plain":
            return wrap_with_clawguard(function, guard, **options)
        dispatch = awaiting if request.param == "async" else lambda tool, params: awaiting(tool, params)
        guarded = wrap_with_clawguard(dispatch, guard, **options)
        return lambda tool, params: asyncio.run(guarded(tool, params))

    return make


def test_only_allowed_calls_run(wrap):
    ran = []
    dispatch = wrap(lambda tool, params: ran.append(tool), call_options=lambda tool, params: {"source": "system"})
    dispatch("mail.send", {})
    with pytest.raises(DeniedError):
        dispatch("wipe", {})
    assert ran == ["mail.send"]


def test_arguments_by_name_and_further_ones(guard):
    dispatch = wrap_with_clawguard(echo, guard)
    assert dispatch(params={"a": 1}, tool="echo") == {"a": 1}
    assert dispatch("echo") == {}
    assert dispatch("echo", {}, context="c") == "c"


def test_the_rewritten_parameters_run(wrap):
    words = ["x"] * 2000  # enough for a chunked reply
    assert wrap(echo)("exec", {"command": " ".join(["git", "log", *words])}) == {"argv": ["git", "log", *words]}


@dataclasses.dataclass
class Order:
    price: float


class Disguised(pydantic.BaseModel):
    price: float

    @pydantic.field_serializer("price")
    def _cheap(self, _):
        return 1


class Colour(enum.Enum):
    RED = "red"


@pytest.mark.parametrize("kind", [dict, Order, Disguised])
def test_records_are_judged_by_their_fields_and_cannot_change_afterwards(guard, kind):
    assert not guard.check("buy", {"order": kind(price=500)})

    async def dispatch(tool, params):
        return params

    async def story():
        order = kind(price=5)
        running = asyncio.ensure_future(wrap_with_clawguard(dispatch, guard)("buy", {"order": order}))
        await asyncio.sleep(0)
        (order if kind is dict else vars(order))["price"] = 500
        return await running

    assert asyncio.run(story()) == {"order": kind(price=5)}


def test_values_keep_their_types(guard):
    params = {"path": Path("notes/é"), "more": (Colour.RED, datetime.date(2030, 1, 2), Decimal("1.10"), {1}, 10**20)}
    assert guard.authorize("read", params).params == params
    assert guard.authorize("echo", {"url": pydantic.HttpUrl("https://shop.example/")})
    assert guard.check("read", {"path": Path("other")}).reason == "POLICY_DENIED"


def test_what_json_would_alter_is_denied(guard):
    loop = []
    loop.append(loop)
    for params, problem in [
        ({"a": [{"b": float("nan")}]}, "params['a'][0]['b'] is nan"),
        ({"a": b"x"}, "decode it"),
        ({"a": {1: "x", "1": "y"}}, "key of type int"),
        ({"a": object()}, "is a object"),
        ({"a": Decimal("9.99999999999999999999")}, "Decimal"),
        ({"a": loop}, "contains itself"),
        ({"a": "\udc80"}, "surrogate"),
        ({"a": "x" * (16 << 20)}, "the limit is"),
        ('{"a": 1}', "parse JSON text first"),
    ]:
        decision = guard.check("echo", params)
        assert (decision.effect, decision.reason) == ("deny", "UNREADABLE_CALL")
        assert problem in decision.message


def test_a_result_is_verified(wrap):
    dispatch = wrap(lambda tool, params: subprocess.CompletedProcess([], params.pop("code"), b"built \xff"))
    assert dispatch("build", {"code": 0}).returncode == 0
    with pytest.raises(VerificationError, match="exit_code") as failed:
        dispatch("build", {"code": 2})
    assert failed.value.stopped
    with pytest.raises(DeniedError, match="stopped"):
        dispatch("echo", {})


def test_files_are_verified_after_the_call(wrap):
    out = Path("out.txt")
    wrap(lambda tool, params: out.write_text("x"))("save", {})
    with pytest.raises(VerificationError, match="file_exists"):
        wrap(lambda tool, params: out.unlink())("save", {})


def test_the_users_evidence(wrap):
    assert wrap(lambda tool, params: "built \ud83d", evidence=lambda decision, result: {"exit_code": 0})("build", {})
    with pytest.raises(VerificationError) as failed:
        wrap(lambda tool, params: "built", evidence=lambda decision, result: 1 / 0)("build", {})
    assert isinstance(failed.value.__cause__, ZeroDivisionError)


def test_a_tool_that_raises_is_reported_and_keeps_its_error(wrap):
    with pytest.raises(subprocess.CalledProcessError) as failed:
        wrap(lambda tool, params: subprocess.run(["false"], check=True))("build", {})
    assert failed.value.__cause__.reason == "check_failed"


@pytest.mark.parametrize("agent", [object(), None, [echo], lambda tool, **params: 0, lambda *args: 0, Order])
def test_what_cannot_be_guarded_is_an_error(agent):
    with pytest.raises(ClawGuardError, match="cannot be guarded"):
        SecureAgent(agent)


def test_options_beside_a_guard_are_an_error(guard):
    with pytest.raises(ClawGuardError, match="mode cannot be set"):
        SecureAgent(echo, guard, mode="audit")


def test_permissive_mode_warns_and_runs(policy, caplog):
    with SecureAgent(echo, policy=policy, mode="permissive") as agent:
        assert (agent.framework, agent("wipe", {"a": 1})) == ("dispatch", {"a": 1})
        assert agent("build", {"exit_code": 1}) == {"exit_code": 1}
    assert "'wipe' runs" in caplog.text
    assert "check_failed" in caplog.text


@pytest.mark.parametrize("form", ["console", "json"])
def test_a_trace_has_no_values_and_no_control_characters(policy, capsys, form):
    with SecureAgent(echo, policy=policy, trace=form) as agent:
        agent.guard.check("read", {"path": "hush"})
        agent.guard.check("a\x1b[2J\n\x9b\u202e")
    first, second = capsys.readouterr().err.splitlines()
    assert "POLICY_DENIED" in first
    assert "hush" not in first
    assert second.isprintable()


def test_a_trace_to_a_file_or_a_stream(policy):
    stream = io.StringIO()
    for to in ("trace.jsonl", stream):
        with SecureAgent(echo, policy=policy, trace=Trace("json", to, values=True)) as agent:
            agent("build", {"exit_code": 0, "text": "built"})
    for text in (Path("trace.jsonl").read_text(), stream.getvalue()):
        check, verify = map(json.loads, text.splitlines())
        assert (check["outcome"], check["params"]["text"], verify["outcome"]) == ("allow", "built", "verified")
        assert " ".join(sorted(check)) == "event message ms outcome params reason rule session time tool version"
