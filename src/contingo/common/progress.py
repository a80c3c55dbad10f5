"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

QUIET_S = 1.0
# Without a terminal, as in a log file, a line is written this often.
LINE_EVERY_S = 10.0


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Pass the items on, and after a second begin to show on standard error how many have come."""
    start = last_line = monotonic()
    bar = task = None
    with ExitStack() as stack:
        for done, item in enumerate(items, 1):
            yield item
            if bar is None and done < total and monotonic() - start > QUIET_S:
                from rich.console import Console
                from rich.markup import escape
                from rich.progress import Progress

                console = Console(stderr=True)
                bar = Progress(console=console, transient=True)
                if console.is_terminal or console.is_jupyter:
                    task = stack.enter_context(bar).add_task(escape(description), total=total)
            if bar is not None and task is not None:
                bar.update(task, completed=done)
            elif done < total and monotonic() - last_line > LINE_EVERY_S:
                print(f"{description}: {done} of {total}", file=sys.stderr, flush=True)
                last_line = monotonic()
