"""Each rig's format on a small simulated file, whole and then damaged."""

import io
from datetime import UTC, datetime

import numpy as np
import pytest
from rig_files import conditioning, in_order, listed, medpc, one_file, only, ppd, said
from scipy.io import savemat

from contingo import InputError
from contingo.readers.video_freeze import freezing_observations
from contingo.study.draft import draft_study
from contingo.study.inspect import inspect
from contingo.study.sources import read

LETTERED = """I Experiment name : pilot
I Subject ID : m1
I Start date : 2024/03/14 10:00:00

S {'wait': 1, 'tone': 2}
E {"poke": 3, "unused": 4}
V 0 duration [60]
D 0 1
D 1250 3
P 1300 a print
D 2500 2
P 9000 the end
"""
TABBED = """time\ttype\tsubtype\tcontent
0.000\tinfo\tsubject_id\tm1
0.000\tinfo\tstart_time\t2024-03-14T10:00:00.000
0.000\tvariable\trun_start\t{"duration": 60, "side": "left"}
0.000\tstate\t\twait
1.250\tevent\tinput\tpoke
\twarning\t\ta 5" cable
2.500\tstate\t\ttone
9.000\tinfo\tend_time\t2024-03-14T10:00:09.000
"""
FED3 = """MM:DD:YYYY hh:mm:ss,Event,Active_Poke,Left_Poke_Count,Right_Poke_Count,Pellet_Count,Retrieval_Time
4/2/2021 23:59:50,Right,Left,0,1,0,nan
4/2/2021 23:59:58,Left,Left,1,1,0,nan
4/3/2021 0:00:03,Pellet,Left,1,1,1,Timed_out
"""
FRAMES = """FrameCounter,Timestamp,LedState,Input0,Region0G
0,500.00,7,0,9
1,500.05,17,0,1
2,500.10,18,1,2
3,500.15,17,1,3
4,NaN,18,0,4
5,500.25,17,0,5
"""
FREEZE = """Date :,02/18/22 16:35:27,,,,,
Component Name,Start Time,Duration (s),,,,
baseline, 0:00:00.000,120,,,,
tone 01, 0:02:00.000,10,,,,
after, 0:02:10.000,60,,,,
Experiment,Trial,Box,Animal,Group,Component Name,Pct Component Time Freezing
FC1,1,Chamber 1,m1,paired,baseline,3.5
FC1,1,Chamber 1,m1,paired,tone 01,40
FC1,1,Chamber 1,m1,paired,after,70
,,,,,,
"""
PPD = ppd([[2, 4, 6, 8], [1, 1, 1, 1]], [[0, 1, 1, 0], [0, 0, 0, 1]], sampling_rate=20.4992)


def matlab(compressed=True, **variables):
    savemat(content := io.BytesIO(), variables, do_compression=compressed)
    return content.getvalue()


def bpod(count):
    trials = np.empty(2, dtype=object)
    trials[0] = {"States": {"Cue": [1.0, 2.0], "Reward": [np.nan, np.nan]}, "Events": {"Port1In": 1.5}}
    trials[1] = {
        "States": {"Cue": [[0.0, 1.0], [2.0, 3.0]], "Reward": [3.0, 4.0]},
        "Events": {"Tup": [1.0, 4.0]},
    }
    return matlab(
        SessionData={"RawEvents": {"Trial": trials[:count]}, "TrialStartTimestamp": [10.0, 20.0][:count]}
    )


TSLIB = matlab(
    Experiment={
        "EventCodes": {"Feed": 22},
        "Subject": {
            "SubId": 23,
            "Session": {"TSData": [[1.0, 22], [2.5, 9]], "Phase": 1, "MatlabStartDate": 730486.5},
        },
    }
)


@pytest.fixture(scope="module")
def nwb(tmp_path_factory):
    pynwb = pytest.importorskip("pynwb")
    file = pynwb.NWBFile("simulated", "1", datetime(2024, 3, 14, tzinfo=UTC))
    file.subject = pynwb.file.Subject(subject_id="m1")
    file.add_acquisition(pynwb.TimeSeries(name="lick", data=[1.0], unit="", timestamps=[2.0]))
    file.add_acquisition(pynwb.misc.IntervalSeries(name="tone", data=[1, -1], timestamps=[1.0, 3.0]))
    file.add_acquisition(pynwb.TimeSeries(name="notes", data=["food"] * 2, unit="", timestamps=[3.0, 8.0]))
    file.add_acquisition(
        pynwb.TimeSeries(name="dff", data=[1, 2], unit="", rate=4.0, starting_time=1.0, conversion=0.5)
    )
    file.add_trial_column("side", "")
    file.add_trial(start_time=1.0, stop_time=10.0, side="left")
    file.add_invalid_time_interval(4.0, 6.0)
    path = tmp_path_factory.mktemp("nwb") / "session.nwb"
    with pynwb.NWBHDF5IO(path, "w") as out:
        out.write(file)
    return path.read_bytes()


@pytest.mark.parametrize("content", [LETTERED, TABBED])
def test_pycontrol(tmp_path, content):
    record = one_file(tmp_path, content)
    events = {name: times for name, times in listed(record["m1"].sessions[0]).items() if times}
    assert events == {"wait": [0], "poke": [1.25], "wait_off": [2.5], "tone": [2.5]}
    assert (only(record).observed_s, only(record).start) == (9, datetime(2024, 3, 14, 10))


def test_bpod_puts_trials_on_one_clock_and_leaves_out_the_gaps(tmp_path):
    record = one_file(tmp_path, bpod(2), name="m1_Licks_20240314_100000.mat")
    events = listed(record["m1"].sessions[0])
    assert (events["Cue"], events["Cue_off"], events["Reward"]) == ([11, 20, 22], [12, 21, 23], [23])
    assert only(record).spans.tolist() == [[10, 12], [20, 24]]
    assert listed(only(one_file(tmp_path, bpod(1))))["Port1In"] == [11.5]


def test_tslib_with_one_animal_and_session(tmp_path):
    session = one_file(tmp_path, TSLIB)["23"].sessions[0]
    assert (listed(session), session.phase) == ({"Feed": [1], "9": [2.5]}, "1")
    assert session.start == datetime(2000, 1, 1, 12)
    assert listed(only(one_file(tmp_path, TSLIB, "events = { food = 22 }"))) == {"food": [1], "9": [2.5]}


@pytest.mark.parametrize("with_events", [True, False])
def test_fed3(tmp_path, with_events):
    rows = [line.split(",") for line in FED3.splitlines()]
    session = only(
        one_file(tmp_path, FED3 if with_events else "\n".join(",".join(r[:1] + r[2:]) for r in rows))
    )
    assert listed(session) == {"Right": [0], "Left": [8], "Pellet": [13]}
    assert session.trials.rows() == [(0, "Right", "Left", False, False), (8, "Left", "Left", True, True)]


def test_pyphotometry_keeps_an_uneven_rate(tmp_path):
    session = only(one_file(tmp_path, PPD))
    assert session.signals["analog_1"].values.tolist() == [1, 2, 3, 4]
    assert (listed(session)["digital_1"], listed(session)["digital_2"]) == ([1 / 20.4992], [3 / 20.4992])


def test_pyphotometry_since_1_1_subtracts_the_unlit_sample(tmp_path):
    header = {"version": "1.1.0", "mode": "2EX_2EM_pulsed", "n_analog_signals": 2, "n_digital_signals": 1}
    content = ppd([[10, 12], [2, 2], [7, 7], [1, 3]], [[0, 1], [0, 0], [0, 0], [0, 0]], **header)
    session = only(one_file(tmp_path, content))
    assert [signal.values.tolist() for signal in session.signals.values()] == [[4, 5], [3, 2]]
    assert listed(session) == {"digital_1": [0.01], "digital_1_off": []}


def test_neurophotometrics_parts_the_leds(tmp_path):
    record = one_file(tmp_path, FRAMES)
    signals = {
        name: (each.times_s.tolist(), each.values.tolist()) for name, each in only(record).signals.items()
    }
    assert signals == {"Region0G_415": ([0.05, 0.15, 0.25], [1, 3, 5]), "Region0G_470": ([0.1], [2])}
    assert listed(only(record)) == {"Input0": [0.1], "Input0_off": [0.25]}
    assert "1 samples of 'Region0G_470' have no time stamp" in said(record, "dropped")


def test_video_freeze_gives_observations(tmp_path):
    record = one_file(tmp_path, FREEZE, 'cues = { "tone*" = "T", baseline = "" }')
    assert only(record).trials.select("label", "start_s", "end_s").row(1) == ("tone 01", 120, 130)
    expected = [("paired", None, 3.5, "m1", "1", 1), ("paired", "T", 40, "m1", "1", 2)]
    assert freezing_observations(record).rows() == expected


def test_nwb(tmp_path, nwb):
    session = one_file(tmp_path, nwb)["m1"].sessions[0]
    assert listed(session) == {"lick": [2], "tone": [1], "tone_off": [3], "food": [3, 8]}
    assert (session.signals["dff"].times_s.tolist(), session.signals["dff"].values.tolist()) == (
        [1, 1.25],
        [0.5, 1],
    )
    assert session.trials.select("start_s", "end_s", "side").rows() == [(1, 10, "left")]
    assert session.spans.tolist() == [[0, 4], [6, 10]]


def test_nwb_event_tables(tmp_path):
    from pynwb import NWBHDF5IO, NWBFile

    file = NWBFile("simulated", "1", datetime(2024, 3, 14, tzinfo=UTC))
    licks, tones = (file.create_events_table(name=name, description=name) for name in ("lick", "tone"))
    for time_s in (1.0, 6.5):
        licks.add_row(timestamp=time_s + 1)
        tones.add_row(timestamp=time_s, duration=2.0)
    with NWBHDF5IO(tmp_path / "m1.nwb", "w") as writer:
        writer.write(file)
    assert listed(only(read(tmp_path / "m1.nwb"))) == {
        "lick": [2, 7.5],
        "tone": [1, 6.5],
        "tone_off": [3, 8.5],
    }


def test_nwb_links_to_other_files_are_not_followed(tmp_path, nwb):
    import h5py

    for name in ("own.nwb", "other.nwb"):
        (tmp_path / name).write_bytes(nwb)
    with h5py.File(tmp_path / "own.nwb", "a") as file:
        del file["intervals"]
        file["intervals"] = h5py.ExternalLink("other.nwb", "intervals")
    record = read(tmp_path / "own.nwb")
    assert only(record).trials is None
    assert any(note.reason.startswith("/intervals is a link") for note in record.notes)


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "times.npy", np.array([{}], dtype=object))
    with pytest.raises(InputError, match=r"times\.npy"):
        read(tmp_path / "times.npy")


def damaged(content, random):
    """Cut short, or with bytes changed, lost or repeated."""
    start, length = random.integers(len(content)), random.integers(1, 12)
    noise = bytes(random.choice(list(b'0123456789.,:;-e"\\ \t\r\n\0\xffAZ'), length).tolist())
    middles = [
        noise,
        noise[:1] + content[start + 1 : start + length],
        b"",
        content[start : start + length] * 40,
    ]
    kind = random.integers(5)
    return content[:start] if kind == 4 else content[:start] + middles[kind] + content[start + length :]


ROUNDS = 25
TIMES, CODES = in_order(conditioning())
SAMPLES = {
    "medpc": medpc({"C": np.rint(TIMES[::9] * 10) + CODES[::9] / 1000, "D": [5.5, 70.25, 3000]}),
    "table": "subject,date,time_s,event,size\nR1,2024-03-14,0.5,cue,\nR1,2024-03-14,12.5,food,2\n",
    "trials": "rat;trial;time;choice\nR1;1;0,5;left\nR1;2;7,25;right\n",
    "wide": "cue,poke\n0.5,12\n,13.5\n",
    "lettered": LETTERED, "tabbed": TABBED, "fed3": FED3, "frames": FRAMES, "freeze": FREEZE, "ppd": PPD,
}  # fmt: skip


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_record_or_a_message(tmp_path, name):
    content = SAMPLES[name] if isinstance(SAMPLES[name], bytes) else SAMPLES[name].encode()
    random, path = np.random.default_rng(0), tmp_path / "data"
    messages = []
    for number in range(ROUNDS):
        path.write_bytes(damaged(content, random))
        try:
            draft_study(inspect(path), tmp_path / f"{number}.toml")
            assert read(path).subjects
        except InputError as error:
            messages.append(str(error))
    assert len(messages) < ROUNDS
    assert all("data" in message for message in messages)


def test_a_matlab_file_that_would_crash_scipy_gives_a_message(tmp_path):
    content = matlab(False, Experiment={"Subject": {"SubId": 1.0, "Session": {"TSData": [[1.0, 2.0]]}}})
    assert listed(only(one_file(tmp_path, content))) == {"2": [1]}
    # The last element is 16 bytes of doubles, type 9. No type has the number 200.
    assert content[-24] == 9
    with pytest.raises(InputError, match="damaged"):
        one_file(tmp_path, content[:-24] + bytes([200]) + content[-23:])


def test_truncated_binary_files_give_a_message(tmp_path, nwb):
    for content in (nwb, TSLIB, bpod(2)):
        for length in np.linspace(1, len(content) - 20, 12).astype(int):
            with pytest.raises(InputError, match=r"data\.txt"):
                one_file(tmp_path, content[:length])
