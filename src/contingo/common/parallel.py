"""One map over many cores."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import TypeVar

from contingo.common.errors import InputError
from contingo.common.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting workers takes about two seconds, which shorter work does not repay.
WORTH_WORKERS_S = 5.0


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], description: str, workers: int | None = None
) -> list[Result]:
    """``function`` of each item, in order, with progress shown.

    By default the work starts here, and moves to all cores once it proves long. Results are the same for any
    number of ``workers``, provided that whatever is random takes its seed from the item.
    """
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}. Give 1 or more, or leave it out to use every core.")
    return list(with_progress(_results(function, items, workers), len(items), description))


def _results(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int | None
) -> Iterator[Result]:
    start, done = monotonic(), 0
    while done < len(items):
        spent_s, left = monotonic() - start, len(items) - done
        # The first second may have gone on compiling, and says little about the rest.
        long = spent_s > 1 and spent_s / max(done, 1) * left > WORTH_WORKERS_S and done > 1
        if left > 1 and (long if workers is None else workers > 1):
            from joblib import Parallel, delayed

            yield from Parallel(workers or -1, return_as="generator")(map(delayed(function), items[done:]))
            return
        yield function(items[done])
        done += 1
