import asyncio
import json
import pickle
import subprocess
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from clawguard import ApprovalRequiredError, ClawGuardError, DeniedError, Guard, UnavailableError, VerificationError

TOKEN = "a-token-for-these-tests"


def test_check_returns_the_decision_and_authorize_raises(guard):
    assert guard.check("echo", {"text": "hi"}).params == {"text": "hi"}
    assert not guard.check("wipe")
    assert guard.check("mail.send", source="system")
    with pytest.raises(DeniedError, match="no-web") as denied:
        guard.authorize("mail.send", source="web_content")
    error = pickle.loads(pickle.dumps(denied.value))
    assert (type(error), error.tool, error.reason, error.rule) == (DeniedError, "mail.send", "POLICY_DENIED", "no-web")
    with pytest.raises(ApprovalRequiredError):
        guard.authorize("refund")
    with pytest.raises(TypeError, match="no option 'path'"):
        guard.check("read", path="a")


def test_a_relative_path_is_judged_from_the_current_folder(guard, monkeypatch):
    monkeypatch.chdir("..")
    assert not guard.check("read", {"path": "notes/a"})
    assert guard.check("read", {"path": "work/notes/a"})
    assert guard.check("read", {"path": "notes/a"}, cwd="work")


def test_threads_and_event_loops_count_each_call_once(skill):
    async def many():
        return await asyncio.gather(*(guard.acheck(f"echo{n}") for n in range(50)))

    with Guard(skill=skill("echo*", calls=250)) as guard, ThreadPoolExecutor(8) as pool:
        loops = [pool.submit(asyncio.run, many()) for _ in range(2)]
        decisions = [*pool.map(guard.check, (f"echo{n}" for n in range(200))), *loops[0].result(), *loops[1].result()]
    assert sorted(d.reason for d in decisions) == [""] * 250 + ["SESSION_LIMIT_EXCEEDED"] * 50


def test_tools_that_fill_the_loops_executor_cause_no_denial(guard):
    async def story():
        loop, release = asyncio.get_running_loop(), threading.Event()
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, release.wait, 20)
        try:
            return await guard.acheck("echo")
        finally:
            release.set()

    assert asyncio.run(story())


def test_each_guard_has_its_own_session(serve, skill, monkeypatch):
    monkeypatch.setenv("CLAWGUARD_SOCKET", serve()[1]["socket"])
    once = skill(calls=1)
    with Guard(skill=once) as first, Guard(skill=once) as second, Guard(skill=once, session=first.session) as third:
        assert [guard.check("echo").allowed for guard in (first, second, third)] == [True, True, False]


def test_activate(skill):
    with Guard() as guard:
        assert guard.check("wipe")
        guard.activate(skill())
        assert guard.check("wipe").reason == "NOT_IN_ALLOWED_TOOLS"
        assert guard.check("echo")


def test_tcp_takes_its_token_and_no_proxy(serve, monkeypatch):
    url = serve("--listen", "127.0.0.1:0", CLAWGUARD_TOKEN=TOKEN)[1]["url"]
    for name, value in {"CLAWGUARD_URL": url + "/", "CLAWGUARD_TOKEN": TOKEN + "\n", "http_proxy": "none:"}.items():
        monkeypatch.setenv(name, value)
    with Guard() as guard, Guard(token="wrong") as stranger:
        assert guard.check("echo")
        with pytest.raises(DeniedError, match="INVALID_TOKEN"):
            stranger.authorize("echo")


def test_tls_checks_the_certificate(serve, monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", "key", "-out", "cert"], check=True, capture_output=True)
    url = serve("--listen", "127.0.0.1:0", "--tls-cert", "cert", "--tls-key", "key", CLAWGUARD_TOKEN=TOKEN)[1]["url"]
    with Guard(url=url, token=TOKEN) as guard, pytest.raises(UnavailableError, match="CERTIFICATE_VERIFY_FAILED"):
        guard.authorize("echo")
    monkeypatch.setenv("SSL_CERT_FILE", "cert")
    with Guard(url=url, token=TOKEN) as guard:
        assert guard.check("echo", {"text": "x" * 4_000_000})
        assert asyncio.run(guard.acheck("echo", {"text": "x" * 4_000_000}))


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"socket": "s", "policy": "p"}, "policy cannot be set"),
        ({"socket": "s", "mode": "audit"}, "mode cannot be set"),
        ({"url": "http://127.0.0.1", "token": "t", "workspace": "."}, "workspace cannot be set"),
        ({"url": "http://127.0.0.1", "socket": "s"}, "not both"),
        ({"url": "http://guard.example", "token": "t"}, "in clear"),
        ({"url": "http://127.0.0.1.example", "token": "t"}, "in clear"),
        ({"url": "127.0.0.1:8787", "token": "t"}, "must be like"),
        ({"url": "http://127.0.0.1:port", "token": "t"}, "must be like"),
        ({"url": "http://127.0.0.1"}, "needs its token"),
        ({"url": "http://127.0.0.1", "token": "a\r\nb"}, "printable"),
        ({"token": "t"}, "give its url"),
        ({"skill": ""}, "skill is ''"),
        ({"policy": {"rules": []}}, "give a name or a path"),
        ({"session": 7}, "give a str"),
        ({"timeout": 0}, "in seconds"),
        ({"approval_timeout": 60_000}, "in seconds"),
    ],
)
def test_wrong_options_are_errors(options, problem):
    with pytest.raises(ClawGuardError, match=problem):
        Guard(**options)


def test_a_policy_is_not_ignored_for_a_sidecar_in_the_environment(policy, monkeypatch):
    monkeypatch.setenv("CLAWGUARD_SOCKET", "s")
    with pytest.raises(ClawGuardError, match="CLAWGUARD_SOCKET"):
        Guard(policy=policy)


def test_a_restart_of_the_sidecar_causes_no_denial(serve):
    process, where = serve()
    with Guard(socket=where["socket"]) as guard:
        assert guard.check("echo")
        process.communicate()
        serve()
        assert guard.check("echo")


def test_an_approval_is_waited_for_beyond_the_timeout(serve, policy):
    _, where = serve("--policy", policy, "--console", "127.0.0.1:0", CLAWGUARD_CONSOLE_TOKEN=TOKEN)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    base = where["console"].partition("#")[0].rstrip("/")

    def console(path, body=None):
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        with opener.open(urllib.request.Request(f"{base}/api/{path}", body, headers)) as reply:
            return reply.read()

    with Guard(socket=where["socket"], timeout=1, approval_timeout=60) as guard, ThreadPoolExecutor() as pool:
        waiting = pool.submit(guard.authorize, "refund")
        time.sleep(1.2)
        [ask] = json.loads(console("asks"))["questions"]
        console("asks/answer", json.dumps({"id": ask["id"], "approved": True}).encode())
        assert waiting.result().allowed


def test_a_mandate_is_verified_once_against_what_was_done(guard):
    decision = guard.authorize("echo", {"text": "hi"}, mandate=True, state={"terminal": {"command": "ls"}})
    assert decision.state_hash.startswith("sha256:")
    assert decision.mandate.token not in repr(decision)
    assert guard.verify(decision).verified
    with pytest.raises(VerificationError, match="mandate_used"):
        guard.verify(decision)
    with pytest.raises(VerificationError) as failed:
        guard.verify(guard.authorize("echo", mandate=True, session="other"), tool="wipe")
    assert (failed.value.reason, failed.value.stopped) == ("action_mismatch", True)


def test_delegation_narrows_and_revocation_cascades(guard):
    async def story():
        parent = await guard.aauthorize("read", {"path": "notes/a"}, mandate=True, principal="lead")
        child = await guard.adelegate(parent, to="aide", action="fs.read", resource="notes/a", ttl_seconds=10)
        assert child.delegation_depth == 1
        with pytest.raises(DeniedError):
            await guard.adelegate(parent, to="aide", action="fs.write", resource="notes/a")
        await guard.arevoke(parent)
        with pytest.raises(VerificationError, match="revoked"):
            await guard.averify(child, tool="read", params={"path": "notes/a"})

    asyncio.run(story())
