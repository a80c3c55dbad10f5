"""A study file's record, written as the plain event table."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from contingo.common.errors import InputError
from contingo.record import Record
from contingo.study.sources import input_files, load_record
from contingo.study.study import Study
from contingo.writers.events import write_events


@dataclass(frozen=True)
class Conversion:
    """The record, and the files that now hold it. Its notes are not in them."""

    record: Record
    files: list[Path]


def convert(study: str | PathLike[str], out: str | PathLike[str]) -> Conversion:
    """Read a study's files and write its record to ``out``, a ``.csv`` or ``.parquet`` file."""
    path = Path(study)
    settings = Study.read(path)
    if not settings.data:
        raise InputError("there is nothing to convert. Add a [[data]] table.", file=path)
    record = load_record(settings, path.parent)
    inputs = [path, *(path.parent / name for name in input_files(settings, path.parent))]
    return Conversion(record, write_events(record, out, keep=inputs))
