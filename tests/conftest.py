from pathlib import Path

import pytest
from hypothesis import settings

from contingo.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Other labs' files, which may not be redistributed and so lie outside the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs other labs' files in ../shared/data, which are not part of the project")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that `contingo demo` writes."""
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--out", str(folder)]) == 0
    return folder


@pytest.fixture
def hold_open(monkeypatch):
    """Make a file of this name refuse to move, as Windows does while another program has it open."""
    move = Path.replace

    def hold(name):
        def refusing(source, target):
            if source.name == name:
                raise PermissionError(13, "in use", str(source))
            return move(source, target)

        monkeypatch.setattr(Path, "replace", refusing)

    return hold
