"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Callable, Iterable, Iterator
from threading import Event, Thread
from typing import TypeVar

Item = TypeVar("Item")

QUIET_S = 1.0
# Without a terminal, as in a log file, a line is written this often.
LINE_EVERY_S = 10.0


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Pass the items on, and after a second begin to show on standard error how many have come.

    A thread does the showing, so that one long item does not look like a hang.
    """
    done, finished = 0, Event()
    shower = Thread(target=_show, args=(lambda: done, total, description, finished), daemon=True)
    shower.start()
    try:
        for item in items:
            yield item
            done += 1
    finally:
        finished.set()
        shower.join()


def _show(done: Callable[[], int], total: int, description: str, finished: Event) -> None:
    if finished.wait(QUIET_S):
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        while not finished.wait(LINE_EVERY_S):
            print(f"{description}: {done()} of {total} done", file=sys.stderr, flush=True)
        return
    with Progress(
        *Progress.get_default_columns()[:-1], TimeElapsedColumn(), console=console, transient=True
    ) as bar:
        task = bar.add_task(escape(description), total=total)
        while not finished.wait(0.1):
            bar.update(task, completed=done())
