from datetime import datetime
from pathlib import Path

import contingo
from contingo.cli.options import RESULTS, Out
from contingo.cli.printing import say


def watch(study: Path, *, out: Out = RESULTS, every_s: float = 2.0) -> None:
    """Keep the results current while files arrive or grow, and say when an animal's evidence suffices.

    Parameters
    ----------
    every_s
        Seconds between looks at the files.
    """
    say(f"Watching the files of {study}. Press Ctrl+C to stop.")
    for update in contingo.watch(study, out, every_s=every_s):
        now = f"{datetime.now():%H:%M:%S}"
        for line in update.news:
            say(f"{now} {line}")
        say(f"{now} Waiting: {update.problem}" if update.problem else f"{now} Updated {out / 'report.html'}")
