"""Bytes to text, and text as people vary it."""

import re

import chardet

from contingo.common.errors import InputError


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


def natural_key(text: str) -> list[tuple[int, str]]:
    """Sorts Day2 before Day10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else (0, part) for i, part in enumerate(parts)]
