"""Users' text as the name of a file or a sheet."""

import re
from collections.abc import Iterable

WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
MOST_LETTERS = 60


def safe_paths(names: Iterable[str]) -> dict[str, str]:
    """For each name, a path that stays inside its folder on every system. A / in a name makes a folder."""
    return distinct({name: "/".join(map(_safe_part, name.split("/"))) for name in names})


def distinct(names: dict[str, str]) -> dict[str, str]:
    """Number the values that differ from an earlier one at most in case, which Windows and Excel ignore."""
    taken: set[str] = set()
    for key, name in names.items():
        number = 1
        while names[key].casefold() in taken:
            number += 1
            names[key] = f"{name}-{number}"
        taken.add(names[key].casefold())
    return names


def _safe_part(part: str) -> str:
    plain = re.sub(r"[^\w.\-]|^[.\-]|\.$", "_", part[:MOST_LETTERS]) or "_"
    return f"_{plain}" if WINDOWS_DEVICES.match(plain) else plain
