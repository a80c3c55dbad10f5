"""A folder of results, replaced whole or not at all."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from contingo.common.errors import InputError

# Lists the files that Contingo wrote, which are the only ones it may replace or remove.
MANIFEST = ".contingo-files"
STAGING = ".contingo-staging"


def replace_results(folder: Path, files: Iterable[tuple[str, bytes]], manifest: str = MANIFEST) -> None:
    """Write files, named by relative paths, in place of the earlier results in a folder.

    Everything is written beside the earlier results first, and they are touched only when it is all there.
    """
    staging = folder / STAGING
    try:
        shutil.rmtree(staging, ignore_errors=True)
        names = []
        for name, content in files:
            (staging / "new" / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / "new" / name).write_bytes(content)
            names.append(name)
        (staging / "new" / manifest).write_text("\n".join(names), encoding="utf-8")
        earlier = _earlier_files(folder, manifest)
        if foreign := [name for name in names if name not in earlier and (folder / name).exists()]:
            raise InputError(
                "this file is not an earlier result, and would be overwritten. Choose another folder.",
                file=folder / foreign[0],
            )
        swap_in(folder, staging, earlier, [*names, manifest])
        for name in earlier:
            with suppress(OSError):  # Only a folder that has become empty goes.
                (folder / name).parent.rmdir()
    except OSError as error:
        raise InputError(
            f"cannot be written ({error.strerror}). Close it if another program has it open, "
            "or choose another folder. The earlier results are unchanged.",
            file=error.filename or folder,
        ) from None
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _earlier_files(folder: Path, manifest: str) -> list[str]:
    if not (folder / manifest).exists():
        return []
    listed = [*(folder / manifest).read_text(encoding="utf-8").splitlines(), manifest]
    inside = folder.resolve()
    return [n for n in listed if (folder / n).is_file() and (folder / n).resolve().is_relative_to(inside)]


def swap_in(folder: Path, staging: Path, earlier: list[str], names: list[str]) -> None:
    """Put ``staging/new/NAME`` in place of the earlier files, or undo every move: Windows refuses to move a
    file that Excel has open.

    Files leave in order and arrive in reverse. So even after a kill, the first is there only if all are, and
    the last, which marks them as Contingo's, is there if any is.
    """
    moves = [(folder / name, staging / "old" / name) for name in earlier]
    moves += [(staging / "new" / name, folder / name) for name in reversed(names)]
    made = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            made.append((source, target))
    except BaseException:
        for source, target in reversed(made):
            target.replace(source)
        raise
