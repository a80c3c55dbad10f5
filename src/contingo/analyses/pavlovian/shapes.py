"""The session means in the shapes that statistics programs want."""

import numpy as np
import polars as pl

from contingo.analyses.pavlovian.groups import CASE, SESSION_MEASURES
from contingo.common.arrays import Floats


def reshaped(sessions: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """``wide`` has one row an animal. Each ``prism/...`` has one row a session and one block a group."""
    animals = sessions.select("subject", "group").unique(maintain_order=True)
    numbers = sessions["session_number"].unique().sort()
    places = {subject: row for row, subject in enumerate(animals["subject"])}
    blocks = _blocks(animals)
    varying = [sessions[key].n_unique() > 1 for key in CASE]
    wide: list[pl.DataFrame] = []
    tables: dict[str, pl.DataFrame] = {}
    for case, part in sessions.partition_by(CASE, as_dict=True).items():
        label = [name for name, varies in zip(case, varying, strict=True) if varies]
        cells = (
            [places[name] for name in part["subject"].to_list()],
            numbers.search_sorted(part["session_number"]),
        )
        for measure in (name for name in SESSION_MEASURES if part[name].count()):
            name, values = "_".join([*label, measure]), np.full((len(animals) + 1, len(numbers)), np.nan)
            # The cues tone and tone_pre would both give tone_pre_cue_rate_per_s.
            while f"prism/{name}" in tables:
                name += "-2"
            values[cells] = part[measure].to_numpy()
            wide.append(_frame(values[:-1], [f"{name}_{number}" for number in numbers]))
            by_group = _frame(values[list(blocks.values())].T, list(blocks))
            tables[f"prism/{name}"] = by_group.insert_column(0, numbers)
    return {"wide": pl.concat([animals, *wide], how="horizontal"), **tables}


def _blocks(animals: pl.DataFrame) -> dict[str, int]:
    """Each column's heading and its animal's row. Prism wants blocks of one width, so -1 pads them."""
    groups = animals.with_row_index().partition_by("group")
    widest = max(map(len, groups))
    blocks: dict[str, int] = {}
    for group in groups:
        title = group["group"][0] or "all"
        blocks |= {f"{title}: {subject}": row for row, subject, _ in group.rows()}
        blocks |= {f"{title}: (blank {n})": -1 for n in range(len(group) + 1, widest + 1)}
    return blocks


def _frame(values: Floats, names: list[str]) -> pl.DataFrame:
    """Split inside polars, which for many short columns is far quicker than making each."""
    return (
        pl.Series(values.ravel(), nan_to_null=True).reshape(values.shape).arr.to_struct(names).struct.unnest()
    )
