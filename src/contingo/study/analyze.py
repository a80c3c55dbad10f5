"""From a study file to its results."""

import hashlib
import json
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import polars as pl

from contingo.analyses.findings import Findings
from contingo.analyses.quality import check_quality
from contingo.common.errors import InputError
from contingo.record import Record
from contingo.report.blocks import Section
from contingo.report.methods import methods_section
from contingo.report.quality import quality_section
from contingo.report.results import Results
from contingo.study.analyses import Analyses
from contingo.study.study import Study


def analyze(
    study: str | PathLike[str], out: str | PathLike[str] | None = None, *, figures: bool = False
) -> Results:
    """Run each analysis that a study file has a table for. With ``out``, also write the results there."""
    path = Path(study)
    settings = Study.read(path)
    results = study_results(path, settings, settings.record(path.parent))
    if out is not None:
        results.write(out, figures=figures)
    return results


def study_results(path: Path, study: Study, record: Record) -> Results:
    try:
        parts = list(study.run(record, path.parent))
    except InputError as error:
        raise error.in_file(path) from None
    if not parts:
        tables = ", ".join(f"[{name}]" for name in Analyses.model_fields)
        raise InputError(f"no analysis is asked for. Add one of the tables {tables}.", file=path)
    parts += _quality(study, record)
    _, findings, sections = zip(*parts, strict=True)
    used = {
        "contingo": version("contingo"),
        **study.model_dump(mode="json", exclude_none=True, by_alias=True),
    }
    return Results(
        {key: table for name, found, _ in parts for key, table in found.under(name).items()}
        | {"inputs": _checksums(path.parent, [path.name, *study.inputs(path.parent)])},
        (*record.notes, *(note for found in findings for note in found.notes)),
        title=study.title or path.stem,
        sections=[*sections, methods_section(used["contingo"], study.asked, study.pavlovian)],
        simulated=record.simulated,
        texts={"settings.json": json.dumps(used, indent=2, ensure_ascii=False) + "\n"},
    )


def _quality(study: Study, record: Record) -> list[tuple[str, Findings, Section]]:
    """The check of each session, where an analysis says which events are outcomes and responses."""
    asked = [settings for settings in (study.pavlovian, study.operant) if settings]
    if not asked:
        return []
    outcomes = [*(study.pavlovian.all_outcomes if study.pavlovian else ()), *asked[-1].outcome]
    responses = [
        (on, response.off[0] if response.off and len(response.names) == 2 else None)
        for settings in asked
        for response in settings.named_responses.values()
        for on in response.on
    ]
    findings = check_quality(record, outcomes=outcomes, responses=responses)
    return [("quality", findings, quality_section(findings))]


def _checksums(folder: Path, names: list[str]) -> pl.DataFrame:
    def checksum(name: str) -> str | None:
        try:
            with (folder / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:  # The notes say why it could not be read.
            return None

    return pl.DataFrame({"file": names, "sha256": [checksum(name) for name in names]})
