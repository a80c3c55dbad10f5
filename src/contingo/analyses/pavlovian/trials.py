"""An animal's time, cut into trials and the intervals between them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from contingo.analyses.pavlovian.settings import PavlovianCue, PavlovianSettings
from contingo.common.arrays import Integers
from contingo.common.ticks import to_ticks
from contingo.record import Subject
from contingo.record.intervals import Intervals, names_for
from contingo.record.timeline import Timeline

# Outcomes follow at a steady gap if most of the gaps lie this close to their median, as a share of it.
STEADY_SHARE = 0.05
FEWEST_STEADY_GAPS = 3


@dataclass(frozen=True, eq=False)
class Trials:
    """One cue's trials, in ticks.

    ``shown`` are the presentations, and ``windows`` the parts of them in which responses count. ``leads`` are
    the intervals before them: from the end of the last trial of any cue, or the session's start, until a cue
    next comes on. ``gaps`` is all the time between cues, and ``gaps_before`` says how many precede each
    trial.
    """

    sessions: Integers
    shown: Intervals
    windows: Intervals
    leads: Intervals
    gaps: Intervals
    gaps_before: Integers

    def __len__(self) -> int:
        return len(self.shown)


class Exposure:
    """What one animal was shown: each cue's trials, its outcomes, and the trace gap before them."""

    def __init__(self, subject: Subject, settings: PavlovianSettings) -> None:
        self.timeline = timeline = Timeline(subject)
        self.settings, self.cues = settings, settings.named_cues
        self.resolution = int(to_ticks(settings.resolution_s))
        self.all_outcomes = timeline.times(names_for(subject, settings.all_outcomes))
        self.outcomes = {
            name: timeline.times(names_for(subject, cue.outcome or ())) for name, cue in self.cues.items()
        }
        found = {name: cue.intervals(timeline) for name, cue in self.cues.items()}
        presented = [intervals for both in found.values() for intervals in both]
        episodes = _merged(presented)
        self.traces = {name: self._trace(name, found[name][0], episodes) for name in self.cues}
        windows = {name: self._window(cue, found[name][0]) for name, cue in self.cues.items()}
        self._occupied = _merged(
            [episodes, *(windows[name] for name, cue in self.cues.items() if cue.window_s)]
        )
        traced = (self._longer(found[name][0], trace) for name, trace in self.traces.items() if trace)
        self._busy = _merged([self._occupied, *traced])
        self.trials = {name: self._trials(found[name][0], windows[name]) for name in self.cues}

    def with_sham(self, shown: Intervals) -> Trials:
        """Trials of a cue that was never shown, among the real ones."""
        return self._trials(shown, shown, [shown])

    def _trials(self, shown: Intervals, windows: Intervals, added: Iterable[Intervals] = ()) -> Trials:
        busy = _merged([self._busy, *added])
        occupied = busy if self._occupied is self._busy else _merged([self._occupied, *added])
        sessions = self.timeline.session_of(shown.starts)
        # Cues that overlap or follow at once make one episode, and share the interval before it.
        episode = np.searchsorted(busy.starts, shown.starts, side="right") - 1
        previous_ends = np.concatenate([[0], busy.ends])[episode]
        leads = Intervals(np.maximum(previous_ends, self.timeline.starts[sessions]), busy.starts[episode])
        gaps = Intervals(
            np.sort(np.concatenate([self.timeline.starts, occupied.ends]), kind="stable"),
            np.sort(np.concatenate([self.timeline.ends, occupied.starts]), kind="stable"),
        )
        gaps = gaps[gaps.ends > gaps.starts]
        return Trials(
            sessions, shown, windows, leads, gaps, np.searchsorted(gaps.ends, shown.starts, "right")
        )

    def _window(self, cue: PavlovianCue, shown: Intervals) -> Intervals:
        if cue.window_s is None:
            return shown
        window = self._longer(Intervals(shown.starts, shown.starts), int(to_ticks(cue.window_s)))
        window.ends[:-1] = np.minimum(window.ends[:-1], shown.starts[1:])
        return window

    def _longer(self, intervals: Intervals, ticks: int) -> Intervals:
        session_ends = self.timeline.ends[self.timeline.session_of(intervals.starts)]
        return Intervals(intervals.starts, np.minimum(intervals.ends + ticks, session_ends))

    def _trace(self, name: str, shown: Intervals, episodes: Intervals) -> int:
        """The steady gap from the cue's offset to its outcome, or 0 if there is none."""
        if (stated_s := self.cues[name].trace_s) is not None:
            return int(to_ticks(stated_s))
        outcomes = self.outcomes[name]
        following = np.append(outcomes, np.iinfo(np.int64).max)[
            np.searchsorted(outcomes, shown.starts, "right")
        ]
        episode = np.searchsorted(episodes.starts, shown.starts, side="right") - 1
        # An outcome nearer to the next cue than to this one is unpaired, however steady its time.
        next_starts = np.append(episodes.starts[1:], np.iinfo(np.int64).max // 2)[episode]
        limits = np.minimum(
            (episodes.ends[episode] + next_starts) // 2 + self.resolution,
            self.timeline.ends[self.timeline.session_of(shown.starts)],
        )
        gaps = (following - shown.ends)[following <= limits]
        if not len(gaps) or (typical := np.median(gaps)) <= self.resolution:
            return 0
        steady = gaps[np.abs(gaps - typical) <= max(self.resolution, STEADY_SHARE * typical)]
        enough = len(steady) >= min(FEWEST_STEADY_GAPS, len(outcomes)) and 2 * len(steady) > len(gaps)
        return int(steady.max()) if enough else 0


def _merged(parts: list[Intervals]) -> Intervals:
    """The time that any of them covers."""
    parts = [part for part in dict.fromkeys(parts) if len(part)] or parts[:1]
    if len(parts) == 1 and (parts[0].starts[1:] > parts[0].ends[:-1]).all():
        return parts[0]
    starts = np.sort(np.concatenate([part.starts for part in parts]), kind="stable")
    ends = np.sort(np.concatenate([part.ends for part in parts]), kind="stable")
    apart = starts[1:] > ends[:-1]
    return Intervals(starts[np.concatenate([[True], apart])], ends[np.concatenate([apart, [True]])])
