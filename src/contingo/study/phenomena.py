"""Models against the catalogue of classic effects, and against a user's own."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from contingo.common.errors import InputError, suggest
from contingo.common.parallel import Workers
from contingo.models.catalogue import ModelChoice, choose_models
from contingo.planning.effect import Effect
from contingo.planning.phenomena import CATALOGUE, tabulate
from contingo.report.phenomena import phenomena_sections
from contingo.report.results import Results
from contingo.study.design_file import DesignFile, Source, opened


def phenomena(
    models: ModelChoice | Path | None = None,
    *,
    effects: Iterable[Source] | Source | None = None,
    add: Iterable[Source] | Source = (),
    samples: int = 32,
    workers: Workers = None,
) -> Results:
    """Which model shows which effect: the tables ``phenomena``, ``predictions`` and ``effects``.

    ``effects`` replaces the catalogue, and ``add`` extends it. Each is an effect's name, a design file with
    an ``[effect]`` table, a folder of those, or a dictionary. ``models`` may be a file with ``[models.NAME]``
    tables.

    >>> results = phenomena("rescorla_wagner", effects=["blocking", "latent_inhibition"])
    >>> results["phenomena"]["shown"].to_list()
    [True, False]
    """
    if isinstance(models, Path) or (isinstance(models, str) and models.lower().endswith(".toml")):
        with opened(models) as (tables, _):
            if not tables.get("models"):
                raise InputError("there is no [models.NAME] table. Add one for each model.")
            chosen = choose_models(None, tables["models"])
    else:
        chosen = choose_models(models)
    loaded: dict[str, Effect] = {}
    for source in [*_sources(effects or CATALOGUE), *_sources(add)]:
        with opened(source) as (tables, file):
            design = DesignFile.parse(tables)
            name = file.stem if file else design.title or f"effect_{len(loaded) + 1}"
            if name in loaded:
                raise InputError(f"there is already an effect {name!r}. Rename this one.")
            loaded[name] = Effect.of(design.title or name, design, design.effect, design.models)
    found = tabulate(loaded, chosen, samples, workers)
    sections = phenomena_sections(found, samples)
    return Results(
        found.tables, found.notes, title="Which model shows which effect", sections=sections, simulated=True
    )


def _sources(given: Iterable[Source] | Source) -> list[Source]:
    known = {file.stem: file for file in CATALOGUE.glob("*.toml")}
    sources: list[Source] = []
    for source in [given] if isinstance(given, str | PathLike | Mapping) else given:
        if isinstance(source, Mapping):
            sources.append(source)
        elif str(source) in known:
            sources.append(known[str(source)])
        elif Path(source).is_file():
            sources.append(source)
        elif files := sorted(Path(source).glob("*.toml")):
            sources += files
        else:
            raise InputError(
                f"{str(source)!r} is no effect, file or folder of effects. {suggest(str(source), known)}"
            )
    return sources
