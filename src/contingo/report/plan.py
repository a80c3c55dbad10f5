"""The report on what a protocol should yield."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from contingo.analyses.findings import Findings
from contingo.planning.settings import PlanSettings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.page import counted
from contingo.report.panels import panels, short
from contingo.report.style import GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SAID = 8
ASKED = pl.concat_str("group", "other_group", separator=" against ", ignore_nulls=True).alias("groups")


def plan_sections(found: Findings, settings: PlanSettings) -> list[Section]:
    protocols = found["protocols"]
    shown = protocols.select(
        *("group", "cue", "trials", "informativeness", "contingency"),
        **{"outcomes mostly in": "conditional_state", "trials to acquisition": "trials_to_acquisition"},
        **{"fastest tenth by": "trials_10_percent", "slowest tenth after": "trials_90_percent"},
    )
    law = f"The median animal responds after {settings.k or 294:g} / (informativeness - 1) outcomes, and "
    law += f"the natural log of that number has an SD of {settings.spread:g} between animals. "
    law += "Unless stated, these come from pigeons and rats. Other preparations may differ severalfold."
    answers = [_expected(row) for row in protocols.head(MOST_SAID).iter_rows(named=True)]
    sections = [Section("The protocols", [Table(shown), Paragraph(law, caution=True)], answers)]
    if "power" in found.tables:
        sections.append(_power_section(found["power"], found["needs"], settings))
    if "candidates" in found.tables:
        sections.append(_separation_section(found["candidates"], found["separation"], settings))
    return sections


def _expected(row: dict[str, Any]) -> str:
    if row["trials_to_acquisition"] is None:
        return f"{row['group']}: {row['cue']} tells nothing about the outcome, so no acquisition is expected."
    return (
        f"{row['group']}: {row['cue']} has informativeness {row['informativeness']:.3g} and contingency "
        f"{row['contingency']:.2f}. Expect acquisition after {row['trials_to_acquisition']:,.0f} trials (8 "
        f"in 10 animals between {row['trials_10_percent']:,.0f} and {row['trials_90_percent']:,.0f})."
    )


def _power_section(power: pl.DataFrame, needs: pl.DataFrame, settings: PlanSettings) -> Section:
    wanted, longest = f"{settings.power:.0%}", power["trials"].to_numpy().max()
    answers = [
        f"{group}: {wanted} of animals get the verdict learned by trial {trials}."
        if trials
        else f"{group}: fewer than {wanted} of animals get the verdict learned in {longest} trials."
        for group, trials in needs.filter(question="animal").select("group", "trials").rows()[:MOST_SAID]
    ]
    sized = needs.filter(pl.col("question") != "animal").with_columns(ASKED)
    for question, what in [("group", "To show that {} learns"), ("difference", "To show a difference, {}")]:
        for own in sized.filter(question=question).partition_by("groups", maintain_order=True)[:MOST_SAID]:
            options = own.drop_nulls("animals").filter(
                pl.col("animals") < pl.col("animals").cum_min().shift(fill_value=10**9)
            )
            ways = ", or ".join(
                f"{counted(animals, 'animal')} for {trials} trials"
                for trials, animals in options.select("trials", "animals").rows()
            )
            ways = ways or f"over {settings.most_animals} animals"
            answers.append(f"{what.format(own['groups'][0])}, with power {wanted}, a group needs {ways}.")
    animal = settings.animal
    method = (
        f"{settings.simulations} simulated animals a group start bouts {animal.rate_per_s:g} times a "
        f"second, and once they learn, the cue changes that by a factor of {settings.cue_gain:g}. Each is "
        f"judged as the analysis would judge it, at alpha = {settings.alpha:g}. A group learns if its "
        f"animals' e-values multiply to {1 / settings.alpha:g}. Groups differ by the log-rank test, "
        "uncorrected. Training is repeated to make longer experiments."
    )
    caption = (
        "Left: the share of animals with the verdict learned. Right: power at the planned number of trials."
    )
    blocks: list[Paragraph | Table | Chart] = [
        Paragraph(method),
        Chart("power", caption, partial(_curves, power, settings.power), power),
        Table(
            sized.select("question", "groups", "trials", "animals", "power"),
            f"The fewest animals in each group. Empty means more than {settings.most_animals}.",
        ),
    ]
    return Section("Animals and trials needed", blocks, answers)


def _curves(power: pl.DataFrame, wanted: float) -> "Figure":
    titles = {"animal": "An animal learns", "group": "A group learns", "difference": "Groups differ"}
    parts = power.with_columns(ASKED).partition_by("question", maintain_order=True)
    figure, axes = panels([titles[part["question"][0]] for part in parts], height_inches=2.9, sharey=True)
    for panel, part in zip(axes, parts, strict=True):
        across = "trials" if part["question"][0] == "animal" else "animals"
        if across == "animals":
            counted = part.with_columns(tried=pl.len().over("groups", "trials"))
            part = counted.filter(pl.col("tried") == pl.col("tried").max().over("groups"))
        own = part.partition_by("groups", maintain_order=True)[:MOST_SAID]
        lines = [
            panel.plot(each[across], each["power"], "-" if across == "trials" else ".-")[0] for each in own
        ]
        panel.axhline(wanted, color=GREY, linewidth=0.6)
        panel.set(xlabel="Trials" if across == "trials" else "Animals in each group", ylim=(0, 1.02))
        panel.legend(
            lines, [short(each["groups"][0]) for each in own], loc="upper center", bbox_to_anchor=(0.5, -0.22)
        )
    axes[0].set_ylabel("Power")
    return figure


def _separation_section(
    candidates: pl.DataFrame, separation: pl.DataFrame, settings: PlanSettings
) -> Section:
    best = candidates.row(0, named=True)
    answer = (
        f"{best['candidate']} best separates the models, with about {best['total_animals']} animals in all."
        if best["total_animals"]
        else f"No candidate separates all the models: even on {best['candidate']}, "
        f"{best['rival']} imitates {best['true_model']}."
    )
    method = (
        "Each model in turn is taken as true, and its rival is fitted to its predictions. The distance is "
        "what the rival cannot imitate, for one animal a group, in SDs of a noise that is "
        f"{settings.noise:g} of the largest response. The animals needed are for a lead in AIC of "
        f"{-2 * math.log(settings.alpha):.0f}, and take trials as independent and animals as alike, so they "
        "are a lower limit. Empty means that no number would do."
    )
    words = {"true_model": "true model", "animals": "animals a group", "total_animals": "animals in all"}
    tables = [
        Table(candidates.rename(words), "Each candidate's hardest pair, the best first."),
        Table(separation.rename(words), "Every pair."),
    ]
    return Section("Telling the models apart", [Paragraph(method), *tables], [answer])
