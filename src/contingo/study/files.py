"""Finding a study's files, and what their paths say."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

from contingo.common.errors import InputError
from contingo.common.text import natural_key
from contingo.readers.converted import SIDE_FILES, side_file
from contingo.readers.options import MOST_FILES
from contingo.writers.folder import MANIFEST

NEVER_DATA = ("~$*", "*.toml", "*.md", "thumbs.db", "desktop.ini")


def matches(text: str | None, patterns: Iterable[str]) -> bool:
    """Whether a text is one of the patterns, in which * is anything, whatever the letter case."""
    folded = (text or "").casefold()
    return any(folded == pattern.casefold() or fnmatch(folded, pattern.casefold()) for pattern in patterns)


def matches_path(name: str, patterns: Iterable[str]) -> bool:
    """As ``matches``, for a whole path or its last parts."""
    parts = name.split("/")
    return any(matches("/".join(parts[first:]), patterns) for first in range(len(parts)))


def find_files(patterns: Sequence[str], folder: Path, skip: Sequence[str] = ()) -> list[str]:
    """The files of paths, folders and globs, relative to ``folder`` and in natural order."""
    names: dict[str, None] = {}
    for pattern in patterns:
        pattern = pattern.replace("\\", "/")
        if os.path.isfile(folder / pattern):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            names[Path(pattern).as_posix()] = None
            continue
        if os.path.isdir(folder / pattern):  # noqa: PTH112
            search = f"{glob.escape(pattern)}/**/*"
        else:
            # Devices write .CSV where people type .csv.
            search = re.sub(
                r"(?<=\.)[A-Za-z]+$",
                lambda end: "".join(f"[{c.lower()}{c.upper()}]" for c in end[0]),
                pattern,
            )
        found = list(islice(glob.iglob(search, root_dir=folder, recursive=True), MOST_FILES + 1))  # noqa: PTH207
        if len(found) > MOST_FILES:
            raise InputError(f"{pattern!r} matches over {MOST_FILES:,} files. Narrow it.")
        files = _data_files([Path(name).as_posix() for name in found], folder)
        if not files:
            raise InputError(f"no file matches {pattern!r} in {folder}. Paths start at the study file.")
        names |= dict.fromkeys(sorted(files, key=lambda name: (natural_key(name), name)))
    return [name for name in names if not (skip and matches_path(name, skip))]


def _data_files(names: list[str], folder: Path) -> list[str]:
    """Without Contingo's own results, and the files that belong to a converted table."""
    beside = {
        side_file(Path(name), kind).as_posix() for name in names if Path(name).stem for kind in SIDE_FILES
    }
    results = {
        (parent / line).as_posix()
        for parent in {
            parent for each in {Path(name).parent for name in names} for parent in (each, *each.parents)
        }
        if (folder / parent / MANIFEST).is_file()
        for line in (folder / parent / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    }
    files = [
        n
        for n in names
        if n not in beside and (folder / n).is_file() and not matches(Path(n).name, NEVER_DATA)
    ]
    return [name for name in files if name not in results] or files


def with_side_files(name: str, folder: Path) -> list[str]:
    sides = (side_file(Path(name), kind) for kind in SIDE_FILES)
    return [name, *(side.as_posix() for side in sides if os.path.isfile(folder / side))]  # noqa: PTH113


def path_fields(name: str, pattern: str) -> dict[str, str]:
    """What ``{subject}_*_{session}.txt`` finds at the end of a path."""
    pieces = re.split(r"(\{\w+\}|\*+)", pattern)
    expression = "".join(
        re.escape(piece) if index % 2 == 0 else "[^/]*?" if "*" in piece else f"(?P<{piece[1:-1]}>[^/]+?)"
        for index, piece in enumerate(pieces)
    )
    try:
        found = re.search(f"(?:^|/){expression}$", name, re.IGNORECASE)
    except re.error:
        raise InputError(f"path_pattern {pattern!r} must name each field once, in letters.") from None
    if not found:
        raise InputError(f"the path does not fit path_pattern {pattern!r}. Correct it, or skip the file.")
    return {field: text.strip() for field, text in found.groupdict().items()}
