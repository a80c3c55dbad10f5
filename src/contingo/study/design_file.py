"""A design file: a protocol, and what to do with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from contingo.common.errors import InputError
from contingo.common.settings import read_toml
from contingo.designs.design import Design

# A file, or its tables as a dictionary.
Source = str | PathLike[str] | Mapping[str, Any]


class DesignFile(Design):
    """Each command checks the table that bears its name, and leaves the others alone."""

    title: str | None = None
    predict: Literal["all", "probes"] = "all"
    observed: str | None = None
    simulated: bool = False
    models: dict[str, Any] = Field(default_factory=dict)
    compare: dict[str, Any] = Field(default_factory=dict)
    plan: dict[str, Any] = Field(default_factory=dict)
    effect: dict[str, Any] = Field(default_factory=dict)


@contextmanager
def opened(source: Source) -> Iterator[tuple[Mapping[str, Any], Path | None]]:
    """The tables and their file, which is then named in any error that names no other."""
    file = None if isinstance(source, Mapping) else Path(source)
    try:
        yield source if isinstance(source, Mapping) else read_toml(Path(source)), file
    except InputError as error:
        raise error.in_file(file) from None


def titled(what: str, title: str | None, file: Path | None) -> str:
    return ": ".join(filter(None, [what, title or (file.name if file else "")]))
