"""One animal's one response to one cue: all that must be worked out while its events are at hand."""

from collections import Counter
from collections.abc import Iterator

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.changes import Change, elevation_changes, published_changes
from contingo.analyses.pavlovian.criteria import Criteria, first_changes
from contingo.analyses.pavlovian.sham import sham_check
from contingo.analyses.pavlovian.stimulus import Stimulus
from contingo.analyses.pavlovian.trials import Exposure
from contingo.analyses.pavlovian.verdict import Learning, Row
from contingo.common.seeds import named_stream
from contingo.common.ticks import to_seconds
from contingo.record.intervals import Intervals, Response

DIRECTIONS = {1: "increase", -1: "decrease"}


class Case:
    """The cue must have at least one trial. Nothing here grows with the number of responses."""

    def __init__(self, exposure: Exposure, cue: str, response: Response, responses: Intervals) -> None:
        settings, trials = exposure.settings, exposure.trials[cue]
        self.subject, self.lasting = exposure.timeline.subject, response.off is not None
        self.sessions, self.onsets_s = trials.sessions, exposure.timeline.session_seconds(trials.shown.starts)
        self._trace_s = float(to_seconds(exposure.traces[cue]))
        self.stimulus = stimulus = Stimulus.of(exposure, cue)
        self.behaviour = behaviour = Behaviour.of(exposure, trials, responses)
        self.learning = Learning(exposure, trials, response, responses, signs := stimulus.signs)
        detected = self.learning.verdict.detected
        self.sign = int(signs[detected - 1] if detected else stimulus.declared or stimulus.effects[-1])

        self._changes: dict[str, list[Change]] = {}
        self.first_changes: Criteria = {}
        if settings.change_points:
            published = published_changes(behaviour, trials.windows, responses, exposure.resolution)
            calibrated = elevation_changes(behaviour, self.learning.measure, settings.alpha)
            self._changes = {"calibrated": calibrated, **published}
            self.first_changes = first_changes(published, self.sign)
        self._draws, self._fired = settings.sham_draws, Counter[str]()
        if self._draws:
            # Seeded by name, so that dropping an animal changes no other animal's draws.
            random = named_stream(settings.seed, f"{self.subject.name}\n{cue}")
            self._fired = sham_check(exposure, trials, response, responses, self.sign or 1, random)

    def subject_row(self) -> Row:
        behaviour, onset, counts = self.behaviour, self.learning.onset, self.stimulus.conditional_counts
        row = {
            "trials": len(self.sessions),
            "direction": DIRECTIONS.get(self.sign),
            **self.learning.subject_row(),
            "predictive": bool(self.stimulus.predictive[-1]),
            "trace_s": self._trace_s,
            "outcomes": int(counts[-1]),
            "cue_responses": int(behaviour.cue_total[-1]),
            "cue_s": float(behaviour.cue_total_s[-1]),
            "between_responses": int(behaviour.between_total[-1]),
            "between_s": float(behaviour.between_total_s[-1]),
        }
        if onset:
            row["outcomes_to_acquisition"] = int(counts[onset.estimate - 2]) if onset.estimate > 1 else 0
        return row

    def change_rows(self) -> Iterator[Row]:
        for method, changes in self._changes.items():
            for change in changes:
                yield {"method": method, "direction": DIRECTIONS.get(change.sign), **change._asdict()}

    def sham_rows(self) -> Iterator[Row]:
        return (
            {"criterion": name, "draws": self._draws, "fired": count} for name, count in self._fired.items()
        )
