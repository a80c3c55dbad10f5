"""One map over many cores, or many machines."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import call
from time import monotonic
from typing import TypeVar

from contingo.common.errors import InputError
from contingo.common.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# A number of cores, the address of a Dask scheduler, or None to decide as the work goes.
Workers = int | str | None
CONNECT_S = 10
# Starting workers takes about two seconds, which shorter work does not repay.
WORTH_WORKERS_S = 5.0


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], description: str, workers: Workers = None
) -> list[Result]:
    """``function`` of each item, in order, with progress shown.

    By default the work starts here, and moves to all cores once it proves long. Results are the same for any
    number of ``workers``, provided that whatever is random takes its seed from the item.
    """
    if isinstance(workers, str):
        return list(with_progress(_on_cluster(function, items, workers), len(items), description))
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}. Give 1 or more, or leave it out to use every core.")
    return list(with_progress(_results(function, items, workers), len(items), description))


def _on_cluster(function: Callable[[Item], Result], items: Sequence[Item], address: str) -> Iterator[Result]:
    """Each task carries its own item, so the scheduler can run it again if its worker is lost.

    Joblib's Dask backend would scatter large items instead, and those die with their worker.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            'a scheduler needs Dask. In Contingo\'s folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address!r} ({error}). Give the address that it printed on "
            "starting."
        ) from None
    with client:
        # Bound beforehand, since Dask would look inside tuples and lists for tasks of its own.
        futures = client.map(call, [partial(function, item) for item in items], pure=False)
        try:
            yield from (future.result() for future in futures)
        except KilledWorker as error:
            raise InputError(f"the cluster's workers keep dying ({error}). Give them more memory.") from None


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
