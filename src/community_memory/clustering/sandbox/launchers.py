"""Start launcher processes, keep one ready between runs, and leave none behind."""

import atexit
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

#: Long enough to carry a worker from one team to the next, and a run from attempt to attempt.
IDLE_SECONDS = 60
_REAPING_SECONDS = 5

# All that a launcher inherits: what an interpreter may need in order to start at all.
_INHERITED = ("PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_ENVIRONMENT = {
    # Thread pools and per-thread heaps reserve address space, which counts against the cap.
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


class Launcher:
    """A running ``child`` program. It serves one job at a time."""

    def __init__(self) -> None:
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        path = os.pathsep.join(entry or os.curdir for entry in sys.path)
        self.control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.child", str(theirs.fileno())],
                env=inherited | _ENVIRONMENT | {"PYTHONPATH": path},
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # Its own group, so that Ctrl-C reaches only us, and one signal ends it and its job.
                process_group=0,
            )

    def is_alive(self) -> bool:
        # Not poll(): until the process is reaped, no other can be given its group's number.
        with suppress(psutil.Error):
            return psutil.Process(self._process.pid).status() != psutil.STATUS_ZOMBIE
        return False

    def job_memory_mb(self) -> float:
        """The resident size of the running job's process, or 0 without one."""
        with suppress(psutil.Error):
            for job in self._jobs():
                return job.memory_info().rss / 2**20
        return 0

    def end(self) -> None:
        if self._process.returncode is None:
            # The job first, so that its launcher reaps it: a container's first process may not.
            with suppress(psutil.Error):
                for job in self._jobs():
                    job.kill()
                    job.wait(_REAPING_SECONDS)
            # macOS refuses to signal a group that has only zombies left.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self.let_go()
        self._process.wait()

    def let_go(self) -> None:
        """Close our ends of the pipes whose closing tells it that we have gone."""
        self.control.close()
        if self._process.stdin:
            self._process.stdin.close()

    def _jobs(self) -> list[psutil.Process]:
        return psutil.Process(self._process.pid).children()


class _Pool:
    """Lends launchers to threads. An idle one is ended after a while, to return its memory."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: dict[Launcher, threading.Timer] = {}
        self._all: set[Launcher] = set()

    def take(self) -> Launcher:
        with self._lock:
            while self._idle:
                launcher, timer = self._idle.popitem()
                timer.cancel()
                if launcher.is_alive():
                    return launcher
                self.end(launcher)
            launcher = Launcher()
            self._all.add(launcher)
            return launcher

    def give_back(self, launcher: Launcher) -> None:
        timer = threading.Timer(IDLE_SECONDS, self._expire, [launcher])
        timer.daemon = True
        with self._lock:
            self._idle[launcher] = timer
            timer.start()

    def end(self, launcher: Launcher) -> None:
        self._all.discard(launcher)
        launcher.end()

    def end_all(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.popitem()[1].cancel()
            for launcher in list(self._all):
                self.end(launcher)

    def disown_all(self) -> None:
        """After a fork: the launchers are the other process's, and must not outlive it."""
        for launcher in self._all:
            launcher.let_go()
        self._lock, self._idle, self._all = threading.Lock(), {}, set()

    def _expire(self, launcher: Launcher) -> None:
        with self._lock:
            if self._idle.pop(launcher, None):
                self.end(launcher)


POOL = _Pool()
atexit.register(POOL.end_all)
os.register_at_fork(after_in_child=POOL.disown_all)
