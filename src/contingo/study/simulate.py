"""Models run on a design, or on what real animals were shown."""

from contingo.common.parallel import Workers
from contingo.designs.protocol import design_record
from contingo.models.catalogue import ModelChoice, choose_models
from contingo.models.experience import experience_of
from contingo.models.real_records import as_protocol
from contingo.models.running import run_models
from contingo.report.results import Results
from contingo.report.simulation import simulation_sections
from contingo.study.design_file import DesignFile, Source, opened, titled
from contingo.study.modelled import is_study, modelled_study


def simulate(source: Source, models: ModelChoice | None = None, *, workers: Workers = None) -> Results:
    """Each model's prediction on every trial, and its inner state: the tables ``predictions`` and ``states``.

    ``source`` is a design file or a study file, or the same tables as a dictionary. ``models`` picks from or
    replaces its ``[models.NAME]`` tables, and with neither, every model runs. A design with an ``[operant]``
    or ``[choice]`` table instead simulates animals, and gives their analysis.

    >>> predictions = simulate({"groups": {"paired": ["3T+", "#T #"]}}, "slm")["predictions"]
    >>> predictions.filter("probe")["prediction"].round(3).to_list()
    [0.963, 0.405]
    """
    with opened(source) as (tables, file):
        if not is_study(tables) and tables.keys() & {"operant", "choice"}:
            from contingo.study.behaving import simulate_behaviour

            return simulate_behaviour(tables, file)
        chosen = choose_models(models, tables.get("models"))
        if is_study(tables):
            record, pavlovian = modelled_study(tables, file)
            record, probes_only = as_protocol(record, pavlovian), False
        else:
            design = DesignFile.parse(tables)
            record, probes_only = design_record(design), design.predict == "probes"
        found = run_models(experience_of(record), chosen, probes_only=probes_only, workers=workers)
    return Results(
        found.tables,
        (*record.notes, *found.notes),
        title=titled("Models' predictions", tables.get("title"), file),
        sections=simulation_sections(found, chosen),
        simulated=record.simulated,
    )
