"""A thread pool for numpy and Arrow operations, which release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

_THREAD_COUNT = 2


def map_in_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` for each item in order, with at most `_THREAD_COUNT` items in memory."""
    with ThreadPoolExecutor(_THREAD_COUNT) as executor:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) == _THREAD_COUNT:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
