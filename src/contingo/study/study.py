"""A whole study file."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from contingo.common.settings import OneOrMore, read_toml
from contingo.record import Record
from contingo.study.analyses import Analyses
from contingo.study.data import Cache, DataSettings
from contingo.study.sources import RecordSettings, input_files, load_record


class Study(RecordSettings, Analyses):
    """Where the data are, what they mean, and what to ask of them."""

    title: str | None = None
    data: Annotated[list[DataSettings], OneOrMore] = Field(default_factory=list)
    # Read by `contingo compare`, which checks them.
    models: dict[str, Any] = Field(default_factory=dict)
    compare: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        needs_none = self.asked == ["learning_rate"] and self.learning_rate and self.learning_rate.table
        if not (self.data or needs_none):
            raise ValueError('say where the data are, with a [[data]] table that has files = "...".')
        return self

    @property
    def asked(self) -> list[str]:
        return [name for name in Analyses.model_fields if getattr(self, name)]

    def record(self, folder: Path, cache: Cache | None = None) -> Record:
        return load_record(self, folder, cache) if self.data else Record((), simulated=self.simulated)

    def inputs(self, folder: Path) -> list[str]:
        """Every file that the results rest on, as a path from the study file's folder."""
        tables = (self.learning_rate.table, self.learning_rate.held_out_table) if self.learning_rate else ()
        return [*input_files(self, folder), *(table.as_posix() for table in tables if table)]

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        return cls.parse(read_toml(Path(path)), file=Path(path))
