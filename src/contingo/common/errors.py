"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

MOST_NAMES_LISTED = 30


class InputError(ValueError):
    """Something the user gave cannot be used. The message says where, which value, and what to do."""

    def __init__(
        self, problem: str, *, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.problem, self.file, self.line = problem, file, line
        place = ", ".join(filter(None, [str(file or ""), f"line {line}" if line else ""]))
        super().__init__(f"{place}: {problem}" if place else problem)

    def in_file(self, file: str | PathLike[str] | None) -> "InputError":
        """The same error, placed in a file unless it already names one."""
        return InputError(self.problem, file=self.file or file, line=self.line)


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, and the list to choose from."""
    names = sorted(known)
    if not names:
        return "There are none to choose from."
    by_folded = {known_name.casefold(): known_name for known_name in names}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    listed = ", ".join(names[:MOST_NAMES_LISTED]) + (", ..." if len(names) > MOST_NAMES_LISTED else "")
    return (f"Did you mean {by_folded[nearest[0]]!r}? " if nearest else "") + f"Choose from: {listed}."
