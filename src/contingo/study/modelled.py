"""A study file as the models read it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from contingo.analyses.pavlovian.settings import PavlovianSettings
from contingo.common.errors import InputError
from contingo.record import Record


def is_study(tables: Mapping[str, Any]) -> bool:
    return "data" in tables and "groups" not in tables


def modelled_study(tables: Mapping[str, Any], file: Path | None) -> tuple[Record, PavlovianSettings]:
    # A design needs none of the readers and analyses that this brings in.
    from contingo.study.study import Study

    study = Study.parse(tables)
    if study.pavlovian is None:
        raise InputError("the models need to know the cue and the outcome. Add a [pavlovian] table.")
    return study.record(file.parent if file else Path()), study.pavlovian
