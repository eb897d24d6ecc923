"""Times a wrapped call beside a bare request with the same body. `scripts/bench -only clients` runs it.

One at a time, the bare request is http.client's. Many at once, it is written to asyncio's streams.
"""

import asyncio
import http.client
import json
import math
import os
import socket
import sys
import time
from urllib.parse import urlsplit

from clawguard import Guard, wrap_with_clawguard

SKILL, TOOL, SECONDS = sys.argv[1:]
TURNS, CALLERS = 5, 32
TURN = float(SECONDS) / 2 / TURNS
SMALL = {"to": "someone@example.com", "subject": "Minutes", "tags": ["a", "b"]}
LARGE = {"text": "A line of a file.\n" * 26_000, "rows": [{"id": n, **SMALL} for n in range(6600)]}
BEARER = f"Bearer {os.environ['CLAWGUARD_TOKEN']}"


def connect():
    if url := os.environ.get("CLAWGUARD_URL"):
        sock = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port))
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    else:
        sock = socket.socket(socket.AF_UNIX)
        sock.connect(os.environ["CLAWGUARD_SOCKET"])
    return sock


def body_of(tool, params):
    return json.dumps({"skill": SKILL, "tool": tool, "params": params, "session": "s", "cwd": os.getcwd()}).encode()


def one_at_a_time(call, params):
    started, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - started < TURN:
        assert call(TOOL, params) == "allow"
        calls += 1
    return (time.perf_counter() - started) * 1e9 / calls


async def many_at_once(call, params):
    async def keep_calling():
        calls = 0
        while not calls or time.perf_counter() - started < TURN:
            assert await call(TOOL, params) == "allow"
            calls += 1
        return calls

    started = time.perf_counter()
    calls = sum(await asyncio.gather(*(keep_calling() for _ in range(CALLERS))))
    return (time.perf_counter() - started) * 1e9 / calls


async def measure(guard):
    connection = http.client.HTTPConnection("localhost")
    connection.sock = connect()
    streams = [await asyncio.open_connection(sock=connect()) for _ in range(CALLERS)]

    def bare(tool, params):
        connection.request("POST", "/v1/check", body_of(tool, params), {"Authorization": BEARER})
        return json.load(connection.getresponse())["effect"]

    async def bare_async(tool, params):
        reader, writer = stream = streams.pop()
        body = body_of(tool, params)
        head = f"POST /v1/check HTTP/1.1\r\nHost: localhost\r\nAuthorization: {BEARER}\r\nContent-Length: {len(body)}"
        writer.write(head.encode() + b"\r\n\r\n" + body)
        length = (await reader.readuntil(b"\r\n\r\n")).split(b"Content-Length:")[1].split()[0]
        reply = json.loads(await reader.readexactly(int(length)))
        streams.append(stream)
        return reply["effect"]

    async def idle(tool, params):
        return "allow"

    guarded, guarded_async = wrap_with_clawguard(lambda tool, params: "allow", guard), wrap_with_clawguard(idle, guard)
    figures = []
    for params in (SMALL, LARGE):
        one, many = {}, {}
        for _ in range(TURNS):  # in turns, so that other load falls on each alike
            for name, call, call_async in (("bare", bare, bare_async), ("guarded", guarded, guarded_async)):
                one[name] = min(one.get(name, math.inf), one_at_a_time(call, params))
                many[name] = min(many.get(name, math.inf), await many_at_once(call_async, params))
        figures += [one, many]
    return figures


with Guard(skill=SKILL, session="s", timeout=60) as shared:
    print(json.dumps(asyncio.run(measure(shared))))
