"""A real Dask scheduler with two worker processes, all on this machine's loopback."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest
from distributed import LocalCluster
from polars.testing import assert_frame_equal

import contingo as cg
from contingo.common import parallel

RECOVERY = {
    "groups": {"a": ["3T+", "#T #"], "b": ["3T+ 12+", "#T #"], "c": ["9T+", "#T #"], "d": ["1T+", "#T #"]},
    "models": {"slm": {}},
    "compare": {"bootstrap": 6, "recovery": 3},
}
POWER = {"groups": {"a": ["40T+"]}, "timing": {"cue_s": 10}, "plan": {"simulations": 60, "most_trials": 80}}


@pytest.fixture(scope="module")
def address():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_results_are_the_same_on_one_core_two_cores_and_a_cluster(address):
    probes = cg.simulate({"groups": RECOVERY["groups"]}, "sspl")["predictions"].filter("probe")
    observed = probes.select("group", "cues", value=probes["prediction"].sqrt())
    for run in (
        lambda w: cg.compare(RECOVERY, observed=observed, workers=w),
        lambda w: cg.plan(POWER, workers=w),
    ):
        alone, *shared = (run(workers).tables for workers in (1, 2, address))
        for tables in shared:
            assert tables.keys() == alone.keys()
            for name, table in tables.items():
                assert_frame_equal(table, alone[name], check_exact=True)


def test_the_work_of_a_worker_killed_midway_is_done_again(address, tmp_path):
    def square(item):
        number, marker = item
        if number == 10 and not Path(marker).exists():
            Path(marker).touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        time.sleep(0.02)
        return number**2

    items = [(number, str(tmp_path / "killed")) for number in range(30)]
    assert parallel.parallel_map(square, items, "Squaring", address) == [number**2 for number in range(30)]
    assert (tmp_path / "killed").exists()


def test_a_missing_extra_says_how_to_install_it(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(cg.InputError, match=r"pip install \"\.\[cluster\]\""):
        parallel.parallel_map(abs, [1], "Nothing", address)


def test_an_address_that_is_none_gets_a_message():
    with pytest.raises(cg.InputError, match="no Dask scheduler answers"):
        parallel.parallel_map(abs, [1], "Nothing", "nonsense://127.0.0.1:1")
