"""A private sidecar: started once, stopped with its parent, and never replaced."""

import contextlib
import os
import re
import selectors
import shutil
import signal
import subprocess
import tempfile
import threading
from typing import IO

from ._http import time_left

# The sidecar stops when its standard input closes, however the parent ends. This shell then removes the folder.
_SUPERVISOR = 'trap : TERM HUP; folder=$1; shift; "$@"; status=$?; command -p rm -rf -- "$folder"; exit $status'
# A socket's whole path may have 103 bytes.
_MAX_TEMP_PATH = 70
# The sidecar drains for up to ten seconds.
_STOP_SECONDS = 12


class Child:
    """Runs `clawguard serve` when it is first needed, in the folder and environment in which it was described."""

    def __init__(self, binary: str, flags: list[str]) -> None:
        self._binary, self._flags = binary, flags
        self._cwd = os.getcwd()
        self._env = {name: value for name, value in os.environ.items() if name != "CLAWGUARD_TOKEN"}
        self._lock = threading.RLock()  # the collector may close a guard on a thread that holds it
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None
        self._socket = ""
        self._ready = False
        self._failure = ""

    def socket(self, deadline: float) -> str:
        """Returns the socket's path once the sidecar listens, or raises OSError."""
        if not self._lock.acquire(timeout=time_left(deadline)):
            raise TimeoutError
        try:
            if not self._failure and not self._socket:
                self._start()
            if not self._failure and self._process:
                self._watch(self._process, deadline)
            if self._failure:
                raise OSError(self._failure)
            return self._socket
        finally:
            self._lock.release()

    def stop(self) -> None:
        """Stops the sidecar, if this process started it, and waits until its folder is gone."""
        with self._lock:
            self._failure = "the guard is closed"
            if process := self._let_go():
                try:
                    process.wait(_STOP_SECONDS if self._ready else 1)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
                shutil.rmtree(os.path.dirname(self._socket), ignore_errors=True)

    def forked(self) -> None:
        """Leaves the sidecar to the parent. A forked process calls it, but does not keep it alive."""
        self._lock = threading.RLock()
        if process := self._let_go():
            process.poll()  # it finds no such child, and so does not warn of one

    def _let_go(self) -> "subprocess.Popen[bytes] | None":
        process, self._process = self._process, None
        if process:
            for file in (process.stdin, process.stdout, self._log):
                if file:
                    file.close()
        return process

    def _start(self) -> None:
        binary = shutil.which(self._binary, path=self._env.get("PATH"))
        if not binary:
            raise OSError(f"there is no program {self._binary!r}; put clawguard on PATH, or set CLAWGUARD_BIN")
        roomy = len(os.fsencode(tempfile.gettempdir())) <= _MAX_TEMP_PATH
        with contextlib.ExitStack() as undo:
            folder = tempfile.mkdtemp(prefix="clawguard-", dir=None if roomy else "/tmp")
            undo.callback(os.rmdir, folder)
            # Unlike a pipe, a nameless file needs no reader to keep the sidecar going.
            self._log = undo.enter_context(tempfile.TemporaryFile(buffering=0))
            path = os.path.join(folder, "serve.sock")
            own = ["--socket", path, "--state", os.path.join(folder, "state")]
            serve = [os.path.abspath(binary), "serve", "--child", "--json", *own, *self._flags]
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _SUPERVISOR, "clawguard", folder, *serve],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                cwd=self._cwd,
                env=self._env,
                start_new_session=True,  # Ctrl-C is for the parent, which may well carry on
            )
            self._socket = path
            undo.pop_all()

    def _watch(self, process: "subprocess.Popen[bytes]", deadline: float) -> None:
        """Waits for the line that says it listens, and notes why if it has stopped."""
        assert process.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            while not self._ready and not self._failure:
                if selector.select(time_left(deadline)):
                    output = process.stdout.read(4096)
                    self._ready = b"\n" in output and os.path.exists(self._socket)
                    if not output:
                        self._failure = f"it did not start: {self._last_words()}"
        if self._ready and (status := process.poll()) is not None:
            self._failure = f"it stopped with status {status}, and a new one would forget this session's limits"

    def _last_words(self) -> str:
        assert self._log
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 4096))
        # The error that ends a sidecar is plain text, after its log.
        said = re.sub(r'(?m)^\{"time".*\n', "", self._log.read().decode(errors="replace"))
        return said.strip() or f"{self._binary} ended and gave no reason"
