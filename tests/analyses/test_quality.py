from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from contingo import Record, Session, Subject
from contingo.analyses.quality import FLAGS, check_quality
from contingo.report.page import html_page
from contingo.report.quality import quality_section

ENTRIES = np.arange(5.0, 3600, 20)


def session(day, length_s=3600, **changes):
    events = {"food": np.arange(60.0, 3600, 90), "in": ENTRIES, "out": ENTRIES + 2} | changes
    events = {name: times[times <= length_s] for name, times in events.items()}
    return Session(
        str(day), events, np.array([[0.0, length_s]]), start=datetime(2024, 3, day), file=f"day{day}"
    )


def checked(*third_day, change=lambda each: each):
    usual = [session(day) for day in range(1, 6)]
    animals = {"<R1>": [*usual[:2], *third_day, *usual[3:]], "R2": usual, "R3": usual}
    record = Record(tuple(Subject(name, tuple(map(change, own))) for name, own in animals.items()))
    return check_quality(record, outcomes=["food"], responses=[("in", "out")])


def flags(findings):
    rows = findings["sessions"].iter_rows(named=True)
    return [(row["subject"], row["position"], flag) for row in rows for flag in FLAGS if row[flag]]


@pytest.mark.parametrize(
    ("third_day", "flag"),
    [
        ([], "missing"),
        ([session(3, 900)], "short"),
        ([session(3, food=np.empty(0))], "no_outcomes"),
        ([session(3, **{"in": np.empty(0)})], "dead_sensor"),
        ([session(3, out=np.empty(0))], "dead_sensor"),
        ([session(3, **{"in": ENTRIES[:50], "out": ENTRIES[:50] + 2})], "dead_sensor"),
        ([session(3, **{"in": ENTRIES[:50], "out": ENTRIES[:49] + 2})], "stuck_sensor"),
        ([session(3, **{"in": np.append(np.arange(0, 4, 0.01), ENTRIES)})], "stuck_sensor"),
    ],
)
def test_each_fault_is_flagged_where_it_is(third_day, flag):
    findings = checked(*third_day)
    assert flags(findings) == [("<R1>", 3, flag)]
    assert len(findings.notes) == 1


def test_without_dates_a_missing_session_is_known_by_name():
    findings = checked(change=lambda each: replace(each, start=None))
    assert findings["sessions"].filter("missing").select("subject", "session").rows() == [("<R1>", "3")]


def test_extinction_and_a_later_cohort_are_no_faults():
    def cohort(first):
        sessions = (session(first), replace(session(first + 1, food=np.empty(0)), phase="extinction"))
        return [Subject(f"{first}-{number}", sessions) for number in range(first)]

    record = Record((*cohort(2), *cohort(10)))
    assert flags(check_quality(record, outcomes=["food"], responses=[("in", None)])) == []


@pytest.mark.parametrize(
    ("animals", "skipped", "flagged"), [(3, (2, 4, 6), 0), (2, (2, 4, 6), 6), (3, (2,), 3)]
)
def test_animals_that_share_their_days_off_have_a_schedule(animals, skipped, flagged):
    daily = tuple(session(day) for day in range(1, 8))
    spaced = tuple(each for each in daily if int(each.name) not in skipped)
    record = Record(tuple(Subject(str(n), spaced if n < animals else daily) for n in range(10)))
    assert check_quality(record, outcomes=[], responses=[])["sessions"]["missing"].sum() == flagged


def test_a_session_may_be_typed_as_lists():
    typed = Session("1", {"food": [1, 2], "in": (0.5,)}, [[0, 10]])
    found = check_quality(Record((Subject("R1", (typed,)),)), outcomes=["food"], responses=[("in", None)])
    assert found["sessions"].select("observed_s", "outcomes", "responses").rows() == [(10, 2, 1)]


def test_the_section_names_the_fault_and_its_file():
    section = quality_section(checked(session(3, 900)))
    page = html_page("Quality", [section], simulated=True)
    assert section.answers == ["Data quality: 1 of 15 sessions are flagged (1 short)."]
    assert "day3" in page
    assert "<R1>" not in page
