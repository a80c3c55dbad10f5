"""The study file's [learning_rate] table."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from contingo.common.settings import Settings
from contingo.record.intervals import EventNames


class LearningRateSettings(Settings):
    """Without ``table``, the study's own animals are fitted."""

    table: Path | None = None
    held_out_table: Path | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    held_out: EventNames | None = None
    cue: str | None = None
    response: str | None = None
    censored_at: float | None = Field(None, ge=1)
    predict: list[float] = Field(default_factory=list)

    def within(self, folder: Path) -> Self:
        """With the files' paths taken to start at a study file's folder."""
        files = {"table": self.table, "held_out_table": self.held_out_table}
        return self.model_copy(update={key: folder / path for key, path in files.items() if path})
