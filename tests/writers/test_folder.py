import subprocess
import sys

import pytest

import contingo as cg
from contingo.writers.folder import replace_results
from contingo.writers.names import safe_paths

EARLIER = [("report.html", b"old"), ("pavlovian/subjects.csv", b"old")]


def visible(folder):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(".")}


def test_earlier_results_go_and_the_users_files_stay(tmp_path):
    replace_results(tmp_path, EARLIER)
    (tmp_path / "mine.txt").write_bytes(b"mine")
    replace_results(tmp_path, [("report.html", b"new")])
    assert visible(tmp_path) == {"report.html": b"new", "mine.txt": b"mine"}
    assert not (tmp_path / "pavlovian").exists()
    with pytest.raises(cg.InputError, match="not an earlier result"):
        replace_results(tmp_path, [("report.html", b"newer"), ("mine.txt", b"theirs")])
    assert visible(tmp_path) == {"report.html": b"new", "mine.txt": b"mine"}


def test_a_run_killed_midway_leaves_the_earlier_results_whole(tmp_path):
    replace_results(tmp_path, EARLIER)
    dying = (
        "import os, pathlib, sys; from contingo.writers.folder import "
        "replace_results;replace_results(pathlib.Path(sys.argv[1]), ((n, b'new') if n else os._exit(9) for "
        "n in ('report.html', '')))"
    )
    assert subprocess.run([sys.executable, "-c", dying, tmp_path]).returncode == 9
    assert visible(tmp_path) == dict(EARLIER)
    replace_results(tmp_path, [("report.html", b"new")])
    assert sorted(path.name for path in tmp_path.iterdir()) == [".contingo-files", "report.html"]


def test_a_file_that_another_program_holds_undoes_the_whole_change(tmp_path, hold_open):
    replace_results(tmp_path, EARLIER)
    hold_open("subjects.csv")
    with pytest.raises(cg.InputError, match=r"subjects.csv: cannot be written \(in use\)"):
        replace_results(tmp_path, [(name, b"new") for name, _ in EARLIER])
    assert visible(tmp_path) == dict(EARLIER)


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "raw.txt").write_bytes(b"raw")
    (tmp_path / "out" / ".contingo-files").write_text("../raw.txt")
    replace_results(tmp_path / "out", EARLIER)
    assert (tmp_path / "raw.txt").read_bytes() == b"raw"


def test_names_are_safe_and_distinct_on_every_system():
    paths = safe_paths(["a/../x", "a/Rat:1", "a/rat?1", "a/nul", "/etc"])
    assert list(paths.values()) == ["a/__/x", "a/Rat_1", "a/rat_1-2", "a/_nul", "_/etc"]
