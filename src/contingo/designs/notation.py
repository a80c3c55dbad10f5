"""The trial notation: ``"3T+/12- #T"`` as blocks of counted trial types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NoReturn

import numpy as np

from contingo.common.arrays import Integers
from contingo.common.errors import InputError

MOST_TRIALS = 10_000_000
CONTEXT = "Context"

_COUNT = re.compile(r"[0-9]*")
_CUE = re.compile(r"([^\W\d_])|\(\s*([^\W_][\w .\-]{0,59}?)\s*\)")
# Word processors turn a hyphen into a dash or a minus sign.
_ENDING = re.compile(r"\+([0-9]{1,6}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})|(\++)|[-\u2010-\u2014\u2212]")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class TrialType:
    """The cues of each period in turn, and the size of the outcome, which is 0 for none."""

    periods: tuple[tuple[str, ...], ...]
    outcome: float = 0.0
    probe: bool = False

    @property
    def label(self) -> str:
        ending = {0.0: "" if self.probe else "-", 1.0: "+"}.get(self.outcome, f"+{self.outcome:g}")
        return "#" * self.probe + cues_text(self.periods) + ending


@dataclass(frozen=True)
class Block:
    """Trial types that run mixed together, and how many there are of each."""

    types: tuple[TrialType, ...]
    counts: tuple[int, ...]
    shuffled: bool = False

    def order(self) -> Integers:
        """The types' indexes, spread evenly over as many rounds as the rarest type has trials."""
        rounds = min(self.counts)
        done = np.arange(rounds + 1)[:, None] * np.array(self.counts) // rounds
        return np.repeat(np.tile(np.arange(len(self.counts)), rounds), np.diff(done, axis=0).ravel())


def cues_text(periods: Sequence[Sequence[str]]) -> str:
    """Cues as the notation writes them. A long name that stands alone needs no brackets."""
    if len(periods) == 1 and len(periods[0]) == 1:
        return periods[0][0]
    return ">".join("".join(cue if len(cue) == 1 else f"({cue})" for cue in cues) for cues in periods)


@lru_cache(maxsize=1024)
def parse_trials(text: str) -> tuple[Block, ...]:
    """The blocks of one session. A syntax error shows the text, with a mark under the character at fault."""
    return _Parser(text).blocks()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.trials = text, 0, 0

    def blocks(self) -> tuple[Block, ...]:
        blocks: list[Block] = []
        self.match(_SPACE)
        while self.at < len(self.text) or not blocks:  # Trials with a count of 0 make no block.
            shuffled = self.take("!")
            self.match(_SPACE)
            counted = [self.trial()]
            while self.take("/"):
                self.match(_SPACE)
                counted.append(self.trial())
            if counts := tuple(count for count, _ in counted if count):
                blocks.append(Block(tuple(kind for count, kind in counted if count), counts, shuffled))
        return tuple(blocks)

    def trial(self) -> tuple[int, TrialType]:
        start = self.at
        digits = found[0] if (found := self.match(_COUNT)) else ""
        count = int(digits.lstrip("0")[:12] or 0) if digits else 1
        self.trials += count
        if self.trials > MOST_TRIALS:
            self.fail(f"a session may hold {MOST_TRIALS:,} trials", start)
        probe = self.take("#")
        periods, outcome = self.periods()
        if not outcome and (ending := self.match(_ENDING)):
            outcome = float(ending[1] or len(ending[2] or ""))
        elif not (periods or probe or outcome):
            self.fail("expected a trial, such as 3T+, 12-, 2(Tone)+ or #T")
        if self.at < len(self.text) and not (self.text[self.at].isspace() or self.text[self.at] == "/"):
            self.fail(
                "a long name is letters and digits in brackets, such as (Tone)"
                if self.text[self.at] in "()"
                else "expected a space or / between trials, each written as count, cues, then + or -"
            )
        self.match(_SPACE)
        return count, TrialType(periods, outcome, probe)

    def periods(self) -> tuple[tuple[tuple[str, ...], ...], float]:
        """The cues, and 1 if the outcome is among them in calmr's spelling, ``(US)``."""
        periods: list[tuple[str, ...]] = []
        while True:
            start, cues = self.at, []
            while cue := self.match(_CUE):
                if (cue[1] or cue[2]) in cues:
                    self.fail("this cue is named twice. Put a long name in brackets: (Tone)", cue.start())
                cues.append(cue[1] or cue[2])
            named = tuple(sorted(cue for cue in cues if cue.upper() != "US"))
            periods += [named] if named else []
            if not cues and (periods or self.text.startswith(">", self.at)):
                self.fail("expected a cue on each side of >", start)
            if len(named) < len(cues):
                if self.text.startswith(">", self.at):
                    self.fail("the outcome must end its trial")
                return tuple(periods), 1.0
            if not self.take(">"):
                return tuple(periods), 0.0

    def take(self, symbol: str) -> bool:
        found = self.text.startswith(symbol, self.at)
        self.at += found
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def fail(self, problem: str, at: int | None = None) -> NoReturn:
        at = self.at if at is None else at
        first = max(0, at - 50)
        shown = "".join(letter if letter.isprintable() else " " for letter in self.text[first : at + 30])
        raise InputError(f"at character {at + 1}, {problem}.\n    {shown}\n    {' ' * (at - first)}^")
