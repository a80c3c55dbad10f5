"""Settings as users type them in TOML, checked with messages for people."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from contingo.common.errors import InputError, suggest
from contingo.common.text import decode

MOST_SETTINGS_BYTES = 10_000_000


def as_list(value: Any) -> Any:
    """One value stands for a list of one, and so [data] typed for [[data]] means the same."""
    return (
        value if isinstance(value, Iterable) and not isinstance(value, str | Mapping | BaseModel) else [value]
    )


OneOrMore = BeforeValidator(as_list)
Texts = Annotated[list[str], OneOrMore]


class Settings(BaseModel):
    """Base of every table of a study or design file. A misspelt key is an error, never a default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        if isinstance(table, Mapping) and cls.model_config.get("extra") != "allow":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            if unknown := [str(key) for key in table if key not in known]:
                others = f" Also unknown: {', '.join(unknown[1:]):.200}." if unknown[1:] else ""
                raise ValueError(f"unknown key {unknown[0]!r}. {suggest(unknown[0], known)}{others}")
        return table

    @classmethod
    def parse(cls, table: Mapping[str, Any] | Self, *, file: Path | None = None, within: str = "") -> Self:
        """Check a table, and report all its problems at once. ``within`` is its place in the file."""
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            problems = dict.fromkeys(_reword(problem, table, within) for problem in error.errors())
            raise InputError("\n".join(problems), file=file) from None


def _reword(problem: ErrorDetails, table: object, within: str) -> str:
    keys = [within, *_keys_as_typed(problem["loc"], table)]
    if problem["type"] == "missing":
        advice = f"the key {problem['loc'][-1]!r} is missing. Add it."
    elif problem["type"] == "value_error":
        advice = problem["msg"].removeprefix("Value error, ")
    elif problem["type"] in {"model_type", "dict_type"}:
        advice = f"found {problem['input']!r:.80}. This should be a table of keys and values."
    else:
        advice = f"found {problem['input']!r:.80}. {problem['msg'].replace('Input', 'It', 1)}."
    place = ".".join(filter(None, keys))
    return f"{place}: {advice}" if place else advice


def _keys_as_typed(location: tuple[int | str, ...], table: object) -> Iterator[str]:
    """Pydantic's location without the names of types that it puts among the user's keys."""
    for key in location:
        if isinstance(table, Mapping) and key in table:
            table = table[key]
            yield str(key)
        elif isinstance(table, list) and isinstance(key, int):
            table = table[key]
            yield str(key + 1)


def read_toml(path: Path) -> dict[str, Any]:
    """The tables of a study or design file."""
    try:
        if path.stat().st_size > MOST_SETTINGS_BYTES:
            raise InputError(f"a settings file may hold {MOST_SETTINGS_BYTES:,} bytes. Is this a data file?")
        return tomllib.loads(decode(path.read_bytes()))
    except InputError as error:
        raise error.in_file(path) from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", file=path) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"this is not valid TOML: {error}. Put text in straight quotes, and write paths with / not \\.",
            file=path,
        ) from None
