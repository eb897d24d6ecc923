"""Prints the outcome of unusual file operations, which must be the same in a sandbox."""

import ctypes
import errno
import fcntl
import os
import pty
import signal
import socket
import subprocess
import tempfile

libc = ctypes.CDLL(None, use_errno=True)


def opened(path, flags=os.O_RDONLY, **more):
    fd = os.open(path, flags, 0o666, **more)
    try:
        return oct(os.fstat(fd).st_mode), fcntl.fcntl(fd, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND | os.O_NONBLOCK)
    finally:
        os.close(fd)


def raw(name, *args):
    if getattr(libc, name)(*args) < 0:
        raise OSError(ctypes.get_errno(), name)


def shell(script):
    return subprocess.run(["bash", "-c", script], capture_output=True, check=False).stdout


def serve(path):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path)
        assert server.getsockname() == path or not os.path.isabs(path)
        return oct(os.stat(path).st_mode)


def on_a_terminal():
    pid, screen = pty.fork()
    if pid == 0:
        os.write(os.open("/dev/tty", os.O_RDWR), b"inner")
        os._exit(0)
    return os.read(screen, 5)


def interrupted():
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.siginterrupt(signal.SIGALRM, False)
    signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
    for _ in range(500):
        os.mkdir("often")
        opened("often/file", os.O_CREAT | os.O_EXCL)
        os.unlink("often/file")
        os.rmdir("often")
    signal.setitimer(signal.ITIMER_REAL, 0)


os.makedirs("dir/sub")
os.symlink("dir/sub", "deep")
os.symlink("later", "dangling")
os.symlink("loop", "loop")
os.symlink("file", "link")
os.umask(0o027)
folder, file = os.open("dir", os.O_RDONLY), os.open("file", os.O_CREAT | os.O_RDWR)
CREATE = os.O_CREAT | os.O_WRONLY

for step in """
opened("new", CREATE | os.O_APPEND | os.O_NONBLOCK)
opened("new", CREATE | os.O_EXCL)
opened("dangling", CREATE | os.O_EXCL)
opened("dangling", CREATE), os.path.exists("later")
opened("loop")
opened("link", os.O_NOFOLLOW)
opened("link", os.O_NOFOLLOW | os.O_PATH)
opened("file", os.O_NOFOLLOW)
opened("file/")
opened("link/")
opened("link/..")
opened("file", os.O_DIRECTORY)
opened("missing/../file")
opened("missing/new", CREATE)
opened("fresh/", CREATE)
opened("dir", os.O_WRONLY)
opened("dir", os.O_CREAT)
opened("deep/../beside", CREATE), os.listdir("dir").count("beside")
opened("deep/", os.O_NOFOLLOW)
opened("../file", dir_fd=folder)
opened("x", dir_fd=file)
opened("x", dir_fd=99)
opened("")
opened("x" * 256, CREATE)
opened("x/" * 3000)
opened(b"\\xff\\n ", CREATE)
opened(f"/proc/self/fd/{file}", os.O_WRONLY)
opened(f"/proc/self/fd/{folder}/sub")
opened("/proc/thread-self/cwd/file")
opened("/proc/self/exe")[1]
opened("/dev/tty")
open("/proc/self/stat").read().split()[0] == str(os.getpid())
raw("open", None, 0)
os.get_inheritable(libc.open(b"file", 0)), os.get_inheritable(os.open("file", 0))
os.mkdir("made/", 0o777), oct(os.stat("made").st_mode)
os.mkdir("dangling")
os.mkdir(".")
os.mkdir("/")
os.rmdir("dir")
os.rmdir("deep/")
os.rmdir("made/.")
os.unlink("file/")
os.unlink("dir")
os.rename("dir", "dir/sub/inside")
os.rename("file", "dir")
os.rename("dir", "file")
os.rename("made/", "moved/")
raw("renameat2", -100, b"new", -100, b"moved", 2), os.path.isdir("new")
raw("renameat2", -100, b"new", -100, b"moved", 1)
os.link("link", "twin", follow_symlinks=False), os.readlink("twin")
os.link("link", "hard", src_dir_fd=os.open(".", 0)), os.stat("file").st_nlink
os.link("dir", "other")
os.truncate("link", 5), os.stat("file").st_size
os.chmod("link", 0o604), oct(os.stat("file").st_mode)
os.fchmod(file, 0o600), oct(os.stat("file").st_mode)
raw("fchmodat", -100, b"file", 0o640, 0x100), oct(os.stat("file").st_mode)
os.chown("link", -1, os.getgid(), follow_symlinks=False), os.fchown(file, os.getuid(), -1)
os.utime("link", (1, 2), follow_symlinks=False), os.lstat("link").st_mtime
os.utime(file, ns=(3, 4)), os.stat("file").st_mtime_ns
os.utime("file"), os.stat("file").st_mtime > 4
os.setxattr("link", "user.a", b"b\\0c"), os.getxattr("file", "user.a"), os.removexattr(file, "user.a"), os.listxattr("file")
os.access("file", os.R_OK | os.W_OK), os.access(".", os.W_OK), os.access("missing", os.R_OK)
len(tempfile.TemporaryFile(dir=".").read())
os.fchmod(os.memfd_create("memory"), 0o700)
shell("mkdir gone 'gone (deleted)'; cd gone; rmdir ../gone; echo >file; echo $?")
shell("mkfifo pipe; timeout 0.1 cat pipe; echo through >pipe & cat pipe")
shell("(exec 7>pipe; sleep 0.1; echo late >&7) & cat <pipe; : >pipe & cat pipe")
shell("timeout -s INT 1 python3 -c 'open(\\"pipe\\")'; echo $?")
shell("cat /dev/stdin <<<text; cat <(echo substituted); echo out >/dev/stdout")
shell("for i in {1..50}; do cp /bin/true copy && ./copy && echo -n .; done")
interrupted()
on_a_terminal()
libc.prctl(4, 0), opened("sub", dir_fd=folder)
"finished"
""".strip().splitlines():
    try:
        print(step, eval(step))
    except OSError as error:
        print(step, errno.errorcode[error.errno])

try:
    socket.socket(socket.AF_UNIX).close()
except OSError:  # an older Landlock leaves a sandbox no Unix sockets
    pass
else:
    assert serve("dir/socket") == serve(os.path.abspath("socket")) == serve(tempfile.mkdtemp() + "/socket") == "0o140750"
