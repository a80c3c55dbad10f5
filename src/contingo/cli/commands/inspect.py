from pathlib import Path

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
    from contingo.study import inspection
    from contingo.study.draft import draft_study

    found = inspection.inspect(path)
    say(str(found))
    if draft:
        say(f"\nDraft: {draft_study(found, draft)}")
