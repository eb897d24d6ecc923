"""POSTs over kept connections, within one deadline, for threads and event loops alike.

http.client has no asyncio form and restarts its timeout at each read, so the framing is read here.
"""

import asyncio
import re
import selectors
import socket
import ssl
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent import futures
from functools import partial

from ._steps import Step, Steps, blocking

MAX_HEAD = 64 << 10
# A reply can repeat a request's 16 MiB, with escapes.
MAX_REPLY = 128 << 20
# The sidecar closes a connection after two idle minutes. One is dropped long before, so as not to race with that.
MAX_IDLE_SECONDS = 30
MAX_IDLE_CONNECTIONS = 32

_STATUS = re.compile(rb"http/1\.([01]) (\d{3})\b")
_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,10})[ \t]*\r\n")
_CHUNKED = re.compile(rb"\r\ntransfer-encoding:[ \t]*chunked")
_CLOSE = re.compile(rb"\r\nconnection:[ \t]*close")
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,8}")
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Pool:
    """Connections to one address. `connect` opens another by a deadline on time.monotonic."""

    def __init__(self, connect: Callable[[float], socket.socket], host: str, prefix: str, token: str | None) -> None:
        self._connect = connect
        self._idle: deque[tuple[socket.socket, float]] = deque()
        self._prefix = prefix.encode("ascii")
        authorization = f"Authorization: Bearer {token}\r\n" if token else ""
        self._headers = f"Host: {host}\r\n{authorization}Content-Type: application/json\r\n".encode("ascii")

    def post(self, path: bytes, body: bytes, seconds: float) -> Steps[tuple[int, bytes]]:
        """Returns a status and a body, or raises OSError. A request that may have been read is never sent again."""
        deadline = time.monotonic() + seconds
        request = b"POST %b%b HTTP/1.1\r\n%bContent-Length: %d\r\n\r\n%b" % (
            (self._prefix, path, self._headers, len(body), body)
        )
        while True:
            kept = self._take()
            sock = kept or (yield from self._open(deadline))
            exchange, keep = _Exchange(sock, deadline), False
            try:
                try:
                    yield from exchange.send(request)
                except (ConnectionError, ssl.SSLEOFError):
                    if kept:
                        continue  # it was closed before the request was whole, so nothing was counted
                    raise
                status, reply, keep = yield from exchange.receive()
                return status, reply
            finally:
                if keep and len(self._idle) < MAX_IDLE_CONNECTIONS:
                    self._idle.append((sock, time.monotonic()))
                else:
                    sock.close()

    def clear(self) -> None:
        """Closes this process's idle connections."""
        while sock := self._take():
            sock.close()

    def _open(self, deadline: float) -> Steps[socket.socket]:
        """Connects on a thread of its own: a name's look-up has no timeout, and tools may fill a loop's executor."""
        opened: futures.Future[socket.socket] = futures.Future()

        def connect() -> None:
            try:
                opened.set_result(self._connect(deadline))
            except Exception as error:
                opened.set_exception(error)

        async def finished() -> None:
            waiter = asyncio.wrap_future(opened)
            waiter.add_done_callback(asyncio.Future.exception)  # it is raised from `opened`
            await asyncio.wait([waiter], timeout=time_left(deadline))

        thread = threading.Thread(target=connect, name="clawguard-connect", daemon=True)
        try:
            thread.start()
        except RuntimeError:  # Python starts no thread once it is exiting
            return self._connect(deadline)
        try:
            yield lambda: thread.join(time_left(deadline)), finished
            if not opened.done():
                raise TimeoutError
        except BaseException:
            opened.add_done_callback(lambda late: None if late.exception() else late.result().close())
            raise
        return opened.result()

    def _take(self) -> socket.socket | None:
        while True:
            try:
                sock, since = self._idle.pop()
            except IndexError:
                return None
            try:
                if time.monotonic() - since < MAX_IDLE_SECONDS:
                    sock.recv(1)  # an idle connection has nothing to say but that it is closed
            except (BlockingIOError, ssl.SSLWantReadError):
                return sock
            except OSError:
                pass
            sock.close()


class _Exchange:
    """One request and its reply, on a socket that does not block."""

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self.sock, self.deadline, self.unread = sock, deadline, bytearray()

    def send(self, request: bytes) -> Steps[None]:
        rest = memoryview(request)
        while rest:
            try:
                rest = rest[self.sock.send(rest) :]
            except (BlockingIOError, ssl.SSLWantWriteError):
                yield self._wait(selectors.EVENT_WRITE)
            except ssl.SSLWantReadError:
                yield self._wait(selectors.EVENT_READ)

    def receive(self) -> Steps[tuple[int, bytes, bool]]:
        """Returns the status, the body, and whether the connection can serve again."""
        yield from self._fill(soon=True)
        head = (yield from self._through(b"\r\n\r\n")).lower()
        if not (status := _STATUS.match(head)):
            raise OSError("the reply is not HTTP")
        if _CHUNKED.search(head):
            body = yield from self._chunks()
        elif length := _LENGTH.search(head):
            body = yield from self._exactly(int(length[1]), 0)
        else:
            raise OSError(f"the reply has status {int(status[2])} and no length")
        return int(status[2]), body, status[1] == b"1" and not self.unread and not _CLOSE.search(head)

    def _chunks(self) -> Steps[bytes]:
        body = bytearray()
        while digits := _CHUNK_SIZE.match((yield from self._through(b"\r\n"))):
            size = int(digits[0], 16)
            body += yield from self._exactly(size, len(body))
            if (yield from self._through(b"\r\n")) != b"\r\n":
                break
            if size == 0:
                return bytes(body)
        raise OSError("the reply's chunks cannot be read")

    def _through(self, end: bytes) -> Steps[bytes]:
        while (at := self.unread.find(end)) < 0:
            if len(self.unread) > MAX_HEAD:
                raise OSError("the reply is not HTTP")
            yield from self._fill()
        return (yield from self._exactly(at + len(end), 0))

    def _exactly(self, size: int, held: int) -> Steps[bytes]:
        if held + size > MAX_REPLY:
            raise OSError(f"the reply is longer than {MAX_REPLY} bytes")
        while len(self.unread) < size:
            yield from self._fill()
        taken = bytes(self.unread[:size])
        del self.unread[:size]
        return taken

    def _fill(self, soon: bool = False) -> Steps[None]:
        event = selectors.EVENT_READ
        while True:
            yield self._wait(event, soon)
            soon = False
            try:
                data = self.sock.recv(64 << 10)  # more than a TLS record, so that none is left half read
            except (BlockingIOError, ssl.SSLWantReadError):
                event = selectors.EVENT_READ
            except ssl.SSLWantWriteError:
                event = selectors.EVENT_WRITE
            else:
                if not data:
                    raise OSError("the connection was closed before the reply was whole")
                self.unread += data
                return

    def _wait(self, event: int, soon: bool = False) -> Step:
        """With `soon`, an event loop only takes one turn: if it is busy, that is cheaper and long enough."""
        seconds = time_left(self.deadline)
        wait = partial(_ready, self.sock, event, seconds)
        if sys.platform == "win32":  # its default event loop cannot watch a socket
            return blocking(wait)
        return wait, partial(asyncio.sleep, 0) if soon else partial(_until_ready, self.sock.fileno(), event, seconds)


def time_left(deadline: float) -> float:
    """Returns the seconds until a deadline, or raises TimeoutError."""
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _ready(sock: socket.socket, event: int, seconds: float) -> bool:
    with _Selector() as selector:
        selector.register(sock.fileno(), event)
        return bool(selector.select(seconds))


async def _until_ready(fd: int, event: int, seconds: float) -> None:
    loop = asyncio.get_running_loop()
    reading = event == selectors.EVENT_READ
    woken = asyncio.Event()
    (loop.add_reader if reading else loop.add_writer)(fd, woken.set)
    timer = loop.call_later(seconds, woken.set)
    try:
        await woken.wait()
    finally:
        timer.cancel()
        (loop.remove_reader if reading else loop.remove_writer)(fd)
