"""Independent tasks on all cores, in order."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def in_parallel(
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]]
) -> Iterator[Result]:
    """Workers are forked, so they start at once. Where forking is unsafe, tasks run in turn."""
    workers = min(len(os.sched_getaffinity(0)), len(tasks)) if sys.platform == "linux" else 1
    if workers < 2:
        yield from (function(*task) for task in tasks)
        return
    with ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), _end_with_parent
    ) as pool:
        yield from pool.map(function, *zip(*tasks, strict=True))


def _end_with_parent() -> None:
    """Otherwise the workers of a killed stage would wait for tasks for ever."""
    import ctypes
    import signal

    ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
