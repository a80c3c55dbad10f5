from pathlib import Path

import contingo
from contingo.cli.printing import say

MOST_NOTES_SHOWN = 20


def convert(study: Path, out: Path, /) -> None:
    """Write a study's record as one table of events.

    Parameters
    ----------
    study
        The study file.
    out
        The table to write, ending in .csv or .parquet. Sessions, trials and signals go beside it.
    """
    done = contingo.convert(study, out)
    # Notes are not part of the files, so all that was dropped is said here.
    dropped = [note for note in done.record.notes if note.kind == "dropped"]
    others = sorted(
        (note for note in done.record.notes if note.kind != "dropped"),
        key=lambda note: note.kind != "caution",
    )
    for note in [*dropped, *others[:MOST_NOTES_SHOWN]]:
        place = ", ".join(filter(None, [note.subject, note.session and f"session {note.session}", note.file]))
        say(f"{note.kind.capitalize()}{f' ({place})' if place else ''}: {note.reason}")
    if len(others) > MOST_NOTES_SHOWN:
        say(f"... and {len(others) - MOST_NOTES_SHOWN} more notes, which `contingo analyze` lists.")
    sessions, events = done.record.summary().select("sessions", "events").sum().row(0)
    say(f"{len(done.record.subjects)} subject(s), {sessions} session(s), {events} events.")
    say(f"Wrote: {', '.join(map(str, done.files))}")
