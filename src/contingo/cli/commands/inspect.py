from pathlib import Path

import contingo
from contingo.cli.printing import say


def inspect(path: Path, /, *, draft: Path | None = None) -> None:
    """Say what is in a rig's file or folder, and draft a study file that reads it.

    Parameters
    ----------
    path
        A file, a folder or a glob.
    draft
        Where to write the study file. An existing file is not replaced.
    """
    found = contingo.inspect(path)
    say(str(found))
    if draft:
        say(f"\nDraft: {contingo.draft_study(found, draft)}")
