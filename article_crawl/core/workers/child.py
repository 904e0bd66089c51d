"""What runs inside a worker process."""

import ctypes
import fcntl
import gc
import importlib
import os
import pickle
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

import psutil

LENGTH_BYTES = 8
OUT_OF_MEMORY = "out of memory"
_LONGEST_CAUSE = 300


class Answer(NamedTuple):
    result: Any = None
    cpu_seconds: float = 0
    memory: int = 0
    failure: str = ""
    traceback: str = ""


def main(pipes: str) -> None:
    """Read the set-up and then one task after another, answering each."""
    descriptors = [int(number) for number in pipes.split(",")]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    task_source, answer_sink, lifeline = descriptors
    _exit_when_closed(lifeline)
    # A service manager signals every process at once, and the parent still has pages to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    process = psutil.Process()
    with os.fdopen(task_source, "rb") as tasks, os.fdopen(answer_sink, "wb") as answers:
        action: Callable[..., Any] = _set_up
        while length := int.from_bytes(tasks.read(LENGTH_BYTES)):
            if not _answer(action, length, tasks, answers, process):
                return
            action = _call


def _answer(
    action: Callable[..., Any], length: int, tasks: BinaryIO, answers: BinaryIO, process: psutil.Process
) -> bool:
    """Returns whether the worker may go on. After a failure it ends, as its state is unknown."""
    try:
        result = action(*pickle.loads(tasks.read(length)))
        answer = pickle.dumps(Answer(result, time.process_time(), process.memory_info().rss), pickle.HIGHEST_PROTOCOL)
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # frees what the task was holding
        tasks.close()  # the parent may still be sending
        answers.write(pickle.dumps(Answer(failure=_cause(error), traceback=traceback.format_exc())))
        return False
    answers.write(answer)
    answers.flush()
    return True


def _call(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    return function(*args)


def _set_up(preload: Sequence[str], memory_limit: int) -> None:
    gc.disable()  # modules are never garbage, so the collector skips them while they load and, frozen, afterwards
    for module in preload:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
    # The parent also watches memory, but only the kernel can stop one sudden allocation.
    if sys.platform == "linux":
        ceiling = psutil.Process().memory_info().data + memory_limit
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_DATA, (ceiling, ceiling))


def _cause(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text}"[:_LONGEST_CAUSE] if text else type(error).__name__


def _exit_when_closed(lifeline: int) -> None:
    """Only the parent holds the other end of this pipe, so its death raises SIGIO here.

    The handler is C's own `_exit`: one written in Python would have to wait for busy C code to return.
    """
    libc = ctypes.CDLL(None)
    libc.signal(signal.SIGIO, libc._exit)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
    with suppress(BlockingIOError):
        os.read(lifeline, 1)  # returns only if the parent is already gone
        os._exit(0)
