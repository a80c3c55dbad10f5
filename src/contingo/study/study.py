"""A whole study file."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from contingo.common.settings import read_toml
from contingo.study.analyses import Analyses
from contingo.study.sources import RecordSettings


class Study(RecordSettings, Analyses):
    """Where the data are, what they mean, and what to ask of them."""

    title: str | None = None
    simulated: bool = False
    # Read by `contingo compare`, which checks them.
    models: dict[str, Any] = Field(default_factory=dict)
    compare: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        return cls.parse(read_toml(Path(path)), file=Path(path))
