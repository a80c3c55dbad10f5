"""Bytes to text, and text as people vary it."""

import re
import unicodedata
from collections import Counter

import chardet

from contingo.common.errors import InputError

# A spreadsheet runs a cell that starts with one of these, unless one more apostrophe keeps it text.
FORMULA_START = r"'*[=+\-@\t\r]"


def decode(content: bytes) -> str:
    """The text of a file, in whichever encoding it was saved."""
    encoding = chardet.detect(content, prefer_superset=True, max_bytes=len(content) + 1)["encoding"]
    if encoding is None:
        raise InputError("this is not a text file. Save it as plain text.")
    return content.decode(encoding, errors="replace")


def as_utf8(content: bytes) -> bytes:
    """A text file for the parsers that work on bytes. ASCII, which is most logs, is not copied."""
    return content if content.isascii() and b"\0" not in content else decode(content).encode()


def plain_name(name: str) -> str:
    """A heading without what people vary: letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """The commonest spelling of each name that also comes in another case or width, or with a full stop.

    Single letters stay apart, since A and a often name two cues.
    """
    keys = {
        name: unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in counts if len(name) > 1
    }
    usual = {keys[name]: name for name, _ in reversed(counts.most_common()) if name in keys}
    return {name: usual[key] for name, key in keys.items() if usual[key] != name}


def natural_key(text: str) -> list[tuple[int, str]]:
    """Sorts Day2 before Day10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else (0, part) for i, part in enumerate(parts)]
