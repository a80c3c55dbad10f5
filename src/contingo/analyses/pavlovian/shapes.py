"""The session means in the shapes that statistics programs want."""

import polars as pl

from contingo.analyses.pavlovian.groups import CASE, SESSION_MEASURES
from contingo.common.arrays import Floats


def reshaped(sessions: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """``wide`` has one row an animal. Each ``prism/...`` has one row a session and one block a group."""
    animals = sessions.select("subject", "group").unique(maintain_order=True)
    numbers = pl.DataFrame({"session_number": sessions["session_number"].unique().sort()})
    groups = animals.partition_by("group")
    widest = max(len(group) for group in groups)
    wide: dict[str, Floats] = {}
    tables = {}
    for case, part in sessions.group_by(CASE, maintain_order=True):
        label = "_".join(name for name, key in zip(case, CASE, strict=True) if sessions[key].n_unique() > 1)
        every = animals.join(numbers, how="cross", maintain_order="left_right")
        filled = every.join(part, on=["subject", "session_number"], how="left", maintain_order="left")
        for measure in (name for name in SESSION_MEASURES if part[name].count()):
            name = f"{label}_{measure}" if label else measure
            values = filled[measure].to_numpy().reshape(len(animals), len(numbers))
            wide |= {
                f"{name}_{number}": column
                for number, column in zip(numbers.to_series(), values.T, strict=True)
            }
            by_animal = dict(zip(animals["subject"], values, strict=True))
            blocks: dict[str, Floats] = {}
            for group in groups:
                title = group["group"][0] or "all"
                blocks |= {f"{title}: {subject}": by_animal[subject] for subject in group["subject"]}
                blocks |= {
                    f"{title}: (blank {n})": values[0] * float("nan")
                    for n in range(len(group) + 1, widest + 1)
                }
            tables[f"prism/{name}"] = numbers.hstack(pl.DataFrame(blocks, nan_to_null=True))
    return {"wide": animals.hstack(pl.DataFrame(wide, nan_to_null=True)), **tables}
