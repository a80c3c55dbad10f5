"""A design file's protocols, before any animal is run."""

from contingo.common.parallel import Workers
from contingo.fitting.settings import CompareSettings
from contingo.models.catalogue import ModelChoice, choose_models
from contingo.planning.forecast import forecast
from contingo.planning.settings import PlanSettings
from contingo.report.plan import plan_sections
from contingo.report.results import Results
from contingo.study.design_file import DesignFile, Source, opened, titled


def plan(source: Source, models: ModelChoice | None = None, *, workers: Workers = None) -> Results:
    """What a protocol should yield, and the animals and trials that it needs. See docs/planning.md.

    The tables are ``protocols``, ``power`` and ``needs``, and with two models ``separation`` and
    ``candidates``.
    """
    with opened(source) as (tables, file):
        design = DesignFile.parse(tables)
        settings = PlanSettings.parse(design.plan, within="plan")
        chosen = choose_models(models, design.models) if models or design.models else {}
        baseline = CompareSettings.parse(design.compare, within="compare").baseline
        found = forecast(design, chosen, settings, baseline, workers)
    sections = plan_sections(found, settings)
    return Results(
        found.tables, found.notes, title=titled("Plan", design.title, file), sections=sections, simulated=True
    )
