import time

from contingo.common import progress


def test_quick_work_is_silent_and_slow_work_is_not(monkeypatch, capsys):
    assert list(progress.with_progress("ab", 2, "Fitting")) == ["a", "b"]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "QUIET_S", 0)
    monkeypatch.setattr(progress, "LINE_EVERY_S", 0.01)
    said, deadline = "", time.monotonic() + 30
    for _ in progress.with_progress("a", 1, "Fitting"):
        while "Fitting: 0 of 1 done" not in said and time.monotonic() < deadline:
            time.sleep(0.01)
            said += capsys.readouterr().err
    assert "Fitting: 0 of 1 done" in said
