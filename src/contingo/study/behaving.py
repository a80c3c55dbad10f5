"""A design file of simulated animals that act: on a schedule of reinforcement, or in a choice task."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from contingo.common.errors import InputError
from contingo.common.settings import Settings
from contingo.designs.choosers import ChoiceDesign, choice_record
from contingo.designs.operant import operant_record
from contingo.designs.schedules import OperantDesign
from contingo.report.results import Results
from contingo.study.analyses import Analyses
from contingo.study.design_file import titled


class BehaviourFile(Settings):
    title: str | None = None
    operant: OperantDesign | None = None
    choice: ChoiceDesign | None = None


def simulate_behaviour(tables: Mapping[str, Any], file: Path | None) -> Results:
    design = BehaviourFile.parse(tables)
    asked: dict[str, Any]
    if design.operant and not design.choice:
        responses = {name: name for name in ("response", *design.operant.other_responses)}
        record, asked = (
            operant_record(design.operant),
            {"operant": {"responses": responses, "outcome": "outcome"}},
        )
    elif design.choice and not design.operant:
        record, asked = choice_record(design.choice), {"choice": {"choice": "choice", "reward": "reward"}}
        if any(block.stimuli for block in design.choice.blocks):
            asked["choice"]["stimulus"] = "stimulus"
        if len(design.choice.blocks) > 1:
            asked["choice"]["change"] = {"phase": 2}
    else:
        raise InputError("give one of the tables [operant] and [choice], and the other in a file of its own.")
    ((name, findings, section),) = Analyses.parse(asked).run(record, Path())
    return Results(
        findings.under(name),
        findings.notes,
        title=titled("Simulated animals", design.title, file),
        sections=[section],
        simulated=True,
    )
