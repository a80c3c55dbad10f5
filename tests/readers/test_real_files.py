"""Other labs' untouched files, through a drafted study file, against the counts in their SOURCE.md."""

import tomllib

import numpy as np
import pytest
from rig_files import counts, study

from contingo.study.draft import draft_study
from contingo.study.inspect import inspect


@pytest.fixture
def drafted(shared_data, tmp_path):
    def load(name, asks_unit=False):
        text = draft_study(inspect(shared_data / name), tmp_path / "study.toml").read_text(encoding="utf-8")
        (tmp_path / "study.toml").unlink()
        assert any(table.get("unconfirmed") for table in tomllib.loads(text)["data"]) == asks_unit
        return study(tmp_path, text)

    return load


def session_of(record, file=""):
    return next(each for subject in record.subjects for each in subject.sessions if file in each.file)


def extent(session):
    times = np.concatenate(list(session.events.values()))
    return times.min(), times.max()


@pytest.mark.parametrize(
    ("folder", "file", "expected", "first_and_last", "asks_unit"),
    [
        (
            "alcala-medpc-delayed-reinf",
            "09-19_10h53m.Subject M326",
            "100:8 110:6 120:199 200:24 210:23 500:24 510:22 700:24 800:23",
            (0, 1799.1),
            False,
        ),
        ("jcw-medpc-relative", "", "100:6 200:18 300:1 500:29 510:260 600:28 610:259", (0, 3600), True),
        ("kane-medpc-foraging", "", "C:332 D:311", (1.26, 3578.61), False),
        (
            "laubach-medpc-timecode",
            "File2",
            "1:1127 11:113 12:208 21:117 22:211 50:6 51:6 52:12",
            (21.204, 1347.892),
            True,
        ),
        ("mccutcheon-medpc-stripped", "03_W", "B:0 D:0 E:3220 F:3220", (0.022, 1221.266), False),
        (
            "padilla-medpc-pavlovian",
            "05-04_10h11m_Subject 2.4",
            "S:40 Q:39 P:246 N:246",
            (60.01, 3619),
            False,
        ),
        (
            "townsend-medpc-autoshaping",
            "",
            "1:68 2:1 3:58 4:58 5:25 6:25 7:25 8:25 11:25 12:25 13:25 14:25",
            (13.71, 3517.18),
            False,
        ),
        (
            "willuhn-medpc-pavlovian",
            "",
            "1:1 2:81 3:81 4:18 5:18 6:153 7:81 8:18 9:99 10:403 11:98 16:1012 100:1",
            (0, 3720.35),
            False,
        ),
    ],
)
def test_medpc(drafted, folder, file, expected, first_and_last, asks_unit):
    session = session_of(drafted(f"events/{folder}", asks_unit), file)
    assert counts(session) == {pair.split(":")[0]: int(pair.split(":")[1]) for pair in expected.split()}
    assert extent(session) == first_and_last


def test_tslib_and_bpod(drafted):
    record = drafted("events/papachristos-mice")
    first = record["23"].sessions[0]
    assert (len(record.subjects), record.summary()["events"].sum()) == (30, 203_743 + 128_588)
    assert (first.event_count, counts(first)["PokeOn2"], extent(first)) == (928, 303, (0.96, 7959.78))
    session = drafted("events/rivlin-bpod")["2"].sessions[0]
    assert [counts(session)[name] for name in ("Port1In", "Port1Out", "CueOn", "Reward")] == [
        2138,
        2106,
        290,
        82,
    ]
    assert session.trials["start_s"][[0, 354]].to_list() == [0.1047, 10413.6755]


def test_choice_tasks(drafted):
    session = drafted("choice/aind-nwb-foraging")["689514"].sessions[0]
    assert np.bincount(session.trials["animal_response"].cast(int)).tolist() == [308, 75, 49]
    assert [counts(session)[f"{side}_lick_time"] for side in ("left", "right")] == [3933, 1241]
    session = session_of(drafted("choice/fed3"), "FED000_040221")
    assert counts(session) == {"Left": 694, "Right": 308, "Pellet": 462}
    assert (session.trials["active"] != session.trials["active"].shift()).sum() == 11
    tables = [subject.sessions[0].trials for subject in drafted("choice/ibl-trials").subjects]
    assert sorted((len(each), (each["feedbackType"] == 1).sum()) for each in tables) == [
        (500, 415),
        (617, 380),
    ]
    record = drafted("choice/metha-reversal")
    assert (len(record.subjects), sum(len(each.trials) for s in record.subjects for each in s.sessions)) == (
        42,
        59439,
    )


def test_photometry(drafted):
    session = drafted("photometry/akam-ppd-rewardcue")["m53_NAc_L"].sessions[0]
    assert (len(session.signals["analog_1"].values), counts(session)["digital_1"]) == (705249, 137)
    session = drafted("photometry/jeong-nwb-photometry")["HJ_FP_F1"].sessions[0]
    assert (counts(session)["Lick3 onset"], counts(session)["Background solenoid"]) == (1439, 100)
    assert np.isfinite(session.signals["dff"].values).sum() == 66736 - 310
    record = drafted("photometry/jeong-trial-photometry")
    assert sum(len(each.trials) for subject in record.subjects for each in subject.sessions) == 690 + 1408
    record = drafted("photometry/phat-neurophotometrics")
    assert session_of(record, "BORIS").events["Laser"][0] == 61.29032
    # A header and one unlit frame are among the 14570 lines.
    assert sum(len(each.values) for each in session_of(record, "NPM").signals.values()) == 2 * 14568


def test_clocks_align_to_within_a_sample(drafted):
    session = drafted("photometry/akam-pycontrol-ppd-sync")["fp11"].sessions[0]
    assert np.abs(session.events["digital_2"] - session.events["rsync"]).max() < 1 / 130
    # The rewards play no part in the alignment. Their line is sampled half a period before the pulses'.
    rewards = np.sort(np.append(*(session.events[f"reward_{side}_available"] for side in ("left", "right"))))
    assert np.abs(session.events["digital_1"] - rewards).max() < 1.5 / 130
    assert session.signals["analog_1"].times_s[0] == pytest.approx(-19.377, abs=1 / 130)


def test_video_freeze(drafted):
    record = drafted("freezing/su-videofreeze")
    trials = record["B6-M-17-01"].sessions[0].trials
    tones = trials.filter(trials["label"].str.contains("^(?i)tone"))
    assert (len(record.subjects), tones["start_s"][0]) == (148, 132)
    assert tones["freezing_percent"].to_list() == [
        0,
        0,
        0,
        11.67,
        17.33,
        10.33,
        26,
        36.33,
        90.67,
        83.33,
        60.67,
        89.33,
    ]
