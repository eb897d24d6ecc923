"""Changes paths, links and folders in one thread while another uses them."""

import contextlib
import ctypes
import os
import threading

ROUNDS = 3000
libc = ctypes.CDLL(None)
outcomes = set()


def race(change, use):
    done = threading.Event()

    def changing():
        while not done.is_set():
            with contextlib.suppress(OSError):
                change()

    thread = threading.Thread(target=changing)
    thread.start()
    for _ in range(ROUNDS):
        with contextlib.suppress(OSError):
            use()
    done.set()
    thread.join()


def touch(path, flags):
    fd = libc.open(path, flags, 0o600)
    outcomes.add(fd >= 0)
    if fd >= 0:
        os.write(1, os.read(fd, 100))
        os.fchmod(fd, 0o640)
        os.close(fd)


def rewrite(*texts):
    for text in texts:
        ctypes.memmove(name, text + b"\0", len(text) + 1)
        libc.sched_yield()


def relink():
    for target in ("fine", ".env"):
        os.symlink(target, "next")
        os.rename("next", "link")


def rename():
    with contextlib.suppress(OSError):
        os.rename("folder", ".claude")
    os.rename(".claude", "folder")


def plant():
    os.close(os.open("settings.json", os.O_CREAT, dir_fd=folder))
    if os.path.exists(".claude/settings.json"):
        raise SystemExit("a refused name was made")
    os.unlink("settings.json", dir_fd=folder)


name = ctypes.create_string_buffer(16)
os.mkdir("folder")
folder = os.open("folder", os.O_RDONLY)
race(lambda: rewrite(b"fine", b".env", b".mcp.json"), lambda: touch(name, os.O_RDWR | os.O_CREAT))
race(relink, lambda: touch(b"link", os.O_RDONLY))
race(relink, lambda: os.chmod("link", 0o640))
race(rename, plant)
if outcomes == {True, False}:
    print("allowed and refused")
