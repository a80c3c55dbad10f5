"""Bytes to text."""

import chardet

from contingo.common.errors import InputError


def decode(content: bytes) -> str:
    """The text of a file, in whichever encoding it was saved."""
    encoding = chardet.detect(content, prefer_superset=True, max_bytes=len(content) + 1)["encoding"]
    if encoding is None:
        raise InputError("this is not a text file. Save it as plain text.")
    return content.decode(encoding)
