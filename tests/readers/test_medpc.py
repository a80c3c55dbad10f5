import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig_files import conditioning, in_order, listed, medpc, one_file, only, said, study

from contingo import InputError
from contingo.readers.medpc.numbers import array_by_rows, printed_arrays

PACKINGS = {
    "time.code": lambda ticks, codes: {"C": ticks + codes / 1000},
    "relative": lambda ticks, codes: {"C": np.diff(ticks, prepend=0) + codes / 1000},
    "code+time": lambda ticks, codes: {"C": codes * 10**7 + ticks},
    "time+code": lambda ticks, codes: {"C": ticks * 100 + codes},
    "parallel": lambda ticks, codes: {"C": ticks, "D": codes},
}
CLUTTER = {"T": np.arange(1, 31), "U": [5, 0, 12, 7, 3, 9, 0, 4, 4, 8], "V": [10, 20, 30], "W": np.zeros(40)}
ARRAYS = 'time_unit_s = 1\narrays = ["P", "S"]\n'
SIMPLE = medpc({"P": [1.5, 2.25, 3, 4, 5, 3000.125], "S": [60, 140]})
EXPECTED = {"P": [1.5, 2.25, 3, 4, 5, 3000.125], "S": [60, 140]}


@pytest.mark.parametrize("unit_s", [0.002, 0.01, 0.02, 0.1])
@pytest.mark.parametrize("packing", PACKINGS)
def test_layout_and_unit_are_found_among_tallies_and_settings(tmp_path, packing, unit_s):
    truth = conditioning(seed=len(packing)) | {"9": np.array([0.0])}
    times, codes = in_order(truth)
    # Events fall on any tick, as on a rig.
    jitter = {time: index % round(0.1 / unit_s) for index, time in enumerate(np.unique(times))}
    ticks = np.rint(times / unit_s) + [jitter[time] for time in times]
    arrays = {name: [*values, 0, 0, 0] for name, values in PACKINGS[packing](ticks, codes).items()}
    events = only(one_file(tmp_path, medpc(arrays | CLUTTER))).events
    assert events.keys() == truth.keys()
    for code in truth:
        np.testing.assert_allclose(events[code], ticks[codes == int(code)] * unit_s, atol=1e-9)


def test_one_array_an_event_leaves_tallies_and_bin_counts_out(tmp_path):
    truth = dict(zip("BCDEF", conditioning().values(), strict=True))
    running_total = {"X": np.cumsum(np.arange(60) % 7 + 1)}
    session = only(one_file(tmp_path, medpc(truth | CLUTTER | running_total)))
    assert listed(session) == {name: times.tolist() for name, times in truth.items()}


def test_a_unit_that_the_header_cannot_settle_is_a_question(tmp_path):
    times, codes = in_order(conditioning())
    with pytest.raises(InputError, match="What is the time unit"):
        one_file(tmp_path, medpc({"C": times * 10 + codes / 1000}, end="14:00:00"))


def test_a_wrong_unit_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"lasted 3600 s\. Check time_unit_s"):
        one_file(tmp_path, medpc({"C": [100.001, 35000.002]}), 'layout="time.code"\narray="C"\ntime_unit_s=1')


@pytest.mark.parametrize(
    "content",
    [
        SIMPLE.replace("\n", "\r"),
        SIMPLE.replace("\n", "\r\n").replace("P:\r\n", "P:\n\r"),
        SIMPLE.replace(".", ","),
        SIMPLE.replace("Box", "Experiment: Müller's café\nBox").encode("cp1252"),
        SIMPLE.encode("utf-16"),
        SIMPLE.replace("S:\n", "\\ note: 3 pellets left\nS:\n") + "\\ 9/17 20% sucrose\n",
        SIMPLE.replace("3000.125", "3000.125\t17\tjunk").replace("5.000", "5.000 ??"),
        SIMPLE.replace("3000.125", "3000.125     -987.987       55.000"),
        " ".join(filter(None, SIMPLE.split(" "))),
        medpc(EXPECTED, per_row=1),
        medpc({"P": [6, *EXPECTED["P"], 0], "S": [2, 60, 140]}),
        medpc({"P": [-1, *EXPECTED["P"]], "S": [-2, 60, 0, 140]}),
        medpc({"P": [0, *EXPECTED["P"]], "S": [0, 60, 140]}),
    ],
)
def test_files_as_rigs_and_people_save_them(tmp_path, content):
    assert listed(only(one_file(tmp_path, content, ARRAYS))) == EXPECTED


def test_a_lone_leading_zero_is_an_event_unless_declared_unused(tmp_path):
    content = medpc({"P": [0, 5], "S": [60]})
    assert listed(only(one_file(tmp_path, content, ARRAYS)))["P"] == [0, 5]
    assert listed(only(one_file(tmp_path, content, ARRAYS + 'first_zero = "unused"')))["P"] == [5]


def test_codes_keep_their_width(tmp_path):
    keys = 'layout = "time.code"\narray = "C"\ntime_unit_s = 1\n'
    content = medpc({"C": [0.12, 5.1, 6.01, 7.001]})
    assert listed(only(one_file(tmp_path, content, keys))) == {"120": [0], "100": [5], "10": [6], "1": [7]}
    with pytest.raises(InputError, match="more decimals"):
        one_file(tmp_path, content.replace("7.001", "7.0012"), keys)


def test_the_stripped_form(tmp_path):
    lengths = [1, 4, *[1] * 24]
    head = [3, 14, 24, 3, 14, 24, "R1", "x", 0, 2, 9, 5, 0, 10, 5, 0, 24, 2, ".3", *lengths]
    lines = [*head, 3, -1, "1.81400000000000002", 900.5, 3400, *[0] * 24, "\\comment"]
    record = one_file(tmp_path, "\n".join(map(str, lines)))
    assert listed(only(record)) == {"B": [1.814, 900.5, 3400]}
    assert (str(only(record).start), only(record).details["box"]) == ("2024-03-14 09:05:00", "2")


def test_many_sessions_in_a_file_with_one_damaged(tmp_path):
    damaged = medpc(EXPECTED, subject="R2").replace("        3.000", "")
    late = medpc(EXPECTED, subject="R3", start="23:30:00", end=" 0:30:00", **{"End Date": "03/15/24"})
    record = one_file(tmp_path, SIMPLE + damaged + late, 'arrays = ["P", "S"]')
    assert [subject.name for subject in record.subjects] == ["R1", "R3"]
    assert "R2 data.txt line 24: in array P, this row starts at element 5" in said(record, "dropped")


def test_a_value_cut_short_is_not_read(tmp_path):
    record = one_file(tmp_path, SIMPLE[:-6], ARRAYS)
    assert listed(only(record))["S"] == [60]
    assert "ends in the middle of a row" in said(record, "caution")


def test_the_order_of_day_and_month(tmp_path):
    def days(dates, keys=""):
        content = "".join(medpc(EXPECTED, date=date) for date in dates)
        return [f"{each.start:%b %d}" for each in one_file(tmp_path, content, ARRAYS + keys)["R1"].sessions]

    assert days(["01/03/24", "28/02/24"]) == ["Feb 28", "Mar 01"]
    assert days(["01/03/24", "12/02/24"], 'dates = "day_first"') == ["Feb 12", "Mar 01"]
    with pytest.raises(InputError, match="month or the day first"):
        days(["01/03/24", "12/02/24"])
    named = one_file(tmp_path, medpc(EXPECTED, date="01/03/24"), ARRAYS, "2024-03-01_10h00m")
    assert only(named).start.month == 3


def test_one_code_in_two_programs(tmp_path):
    table = '[[data]]\nfiles = "*"\nprogram = "{}"\ntime_unit_s = 1\nevents = {{ {} = "S" }}\n'
    files = {
        name: medpc(EXPECTED, date=f"03/1{day}/24", MSN=name)
        for day, name in enumerate(["PAV", "FR1", "X"], 3)
    }
    record = study(tmp_path, table.format("PAV", "cue") + table.format("FR*", "press"), files)
    assert [list(session.events) for session in record["R1"].sessions] == [["cue"], ["press"]]
    assert "No [[data]] table read the program 'X'" in said(record, "dropped")


@given(st.lists(st.integers(0, 10**11 - 1), max_size=30), st.integers(1, 6))
def test_the_fast_parser_gives_what_float_gives(thousandths, per_row):
    values = [float(f"{each // 1000}.{each % 1000:03}") for each in thousandths]
    block = medpc({"B": values}, per_row=per_row).partition("B:\n")[2].encode()
    assert [each.tolist() for each in printed_arrays([block, b"", block])] == [values, [], values]
    assert array_by_rows(block)[0].tolist() == values


@given(st.integers(0, 150), st.sampled_from(list(b" .,:-07\n/e")))
def test_the_fast_parser_never_reads_damage_otherwise_than_the_slow_one(place, byte):
    block = bytearray(medpc({"B": np.arange(11) * 1234.567}).partition("B:\n")[2].encode())
    block[place] = byte
    if fast := printed_arrays([bytes(block)]):
        words = [word for word in block.split() if b":" not in word]
        assert fast[0].tolist() == [float(word) for word in words]
