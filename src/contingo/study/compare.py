"""Models fitted to observations, or to real animals trial by trial."""

from pathlib import Path
from typing import Any

from contingo.common.errors import InputError
from contingo.common.parallel import Workers
from contingo.designs.protocol import design_record
from contingo.fitting.comparison import compare_models
from contingo.fitting.observed import read_observed
from contingo.fitting.responses import observed_responses, record_settings
from contingo.fitting.settings import CompareSettings
from contingo.models.catalogue import ModelChoice, choose_models
from contingo.models.experience import experience_of
from contingo.report.comparison import comparison_sections
from contingo.report.results import Results
from contingo.study.design_file import DesignFile, Source, opened, titled
from contingo.study.modelled import is_study, modelled_study


def compare(
    source: Source, models: ModelChoice | None = None, *, observed: Any = None, workers: Workers = None
) -> Results:
    """Fit models and rank them: the tables ``comparison``, ``parameters`` and ``fitted``.

    ``source`` is a design file or a study file, or the same tables as a dictionary. ``models`` picks from or
    replaces its ``[models.NAME]`` tables. ``observed``, a path or a frame, replaces a design's file of
    observations.
    """
    with opened(source) as (tables, file):
        chosen = choose_models(models, tables.get("models"))
        settings = CompareSettings.parse(tables.get("compare", {}), within="compare")
        if is_study(tables):
            if observed is not None or settings.observed:
                raise InputError("a study's observations are its animals' responses. Leave observed out.")
            record, pavlovian = modelled_study(tables, file)
            settings = record_settings(settings, pavlovian)
            sets, notes = observed_responses(record, pavlovian, settings)
            notes, simulated = [*record.notes, *notes], record.simulated
        else:
            design = DesignFile.parse(tables)
            if observed is None and (named := design.observed or settings.observed):
                observed = (file.parent if file else Path()) / named
            if observed is None:
                raise InputError('there is nothing to fit. Put observed = "FILE.csv" at the top of the file.')
            if stated := {"response", "measure"} & settings.model_fields_set:
                raise InputError(f"compare.{min(stated)} is for a study file. Leave it out.")
            rows, notes = read_observed(observed, experience_of(design_record(design)), settings)
            sets, simulated = [rows], design.simulated
        found = compare_models(sets, chosen, settings, workers)
    return Results(
        found.tables,
        (*notes, *found.notes),
        title=titled("Models compared", tables.get("title"), file),
        sections=comparison_sections(found, settings),
        simulated=simulated,
    )
