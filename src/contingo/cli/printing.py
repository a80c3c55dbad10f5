"""What the commands say in the terminal."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contingo.report.results import Results


def say(text: str) -> None:
    """Print users' text as text: no control codes, and no failure on a console that lacks a letter."""
    printable = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
    encoding = sys.stdout.encoding or "utf-8"
    print(printable.encode(encoding, errors="replace").decode(encoding), flush=True)


def show_results(results: "Results", report: Path) -> None:
    if results.simulated:
        say("Simulated data.")
    for answer in results.answers:
        say(answer)
    if kinds := Counter(note.kind for note in set(results.notes)):
        counts = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
        say(f"Notes ({counts}): {report.with_name('notes.csv')}")
    say(f"Report: {report}")


def write_and_show(results: "Results", out: Path, figures: bool) -> None:
    show_results(results, results.write(out, figures=figures))
