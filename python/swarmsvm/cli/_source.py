"""The text of the input, and checks on the output's path."""

import csv
import errno
import gzip
import io
import json
import os
import re
import sys
import unicodedata
import zlib
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

MAX_TEXT_BYTES = 2**32
#: Arrow takes a quote for text unless it follows the separator at once.
_SPACE_BEFORE_QUOTE = re.compile(r'([,;\t|]) +"(?=[^",;\t|\r\n])')


def _example() -> str:
    from sklearn.datasets import load_breast_cancer  # noqa: PLC0415 - slow to load

    data, text = load_breast_cancer(), io.StringIO()
    labels = data.target_names[data.target]
    rows = ([*row, label] for row, label in zip(data.data.tolist(), labels, strict=True))
    csv.writer(text).writerows([[*data.feature_names, "diagnosis"], *rows])
    return text.getvalue()


def _check_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise ValueError(f"the input is over the limit of {MAX_TEXT_BYTES:,} bytes. Split it.")


def _read_all(read: Callable[[int], bytes]) -> bytearray:
    data = bytearray()
    for chunk in iter(partial(read, 2**24), b""):
        data += chunk
        _check_size(len(data))
    return data


def read_text(args: Namespace) -> str:
    if args.example:
        return _example()
    if args.data == "-":
        data: bytes | bytearray = _read_all(sys.stdin.buffer.read)
    else:
        _check_size(os.path.getsize(args.data))
        data = Path(args.data).read_bytes()
    try:
        if data.startswith(b"\x1f\x8b"):
            data = _read_all(gzip.open(io.BytesIO(data)).read)  # noqa: SIM115 - it is in memory
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{args.data} is a damaged gzip file: {error}.") from error
    try:
        text = data.decode(args.encoding or json.detect_encoding(data))
    except (UnicodeDecodeError, LookupError) as error:
        raise ValueError(
            f"{args.data} cannot be read as text: {error}. Save it as UTF-8 CSV, or name its "
            "encoding, as in --encoding cp1252."
        ) from error
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    return _SPACE_BEFORE_QUOTE.sub(r'\1"', text) if ' "' in text[: 2**16] else text


def check_output(output: str | None, *inputs: str | None) -> None:
    """Fail before the work, and never write over an input."""
    if output is None:
        return
    path = Path(output)
    if path.is_file() and any(i and Path(i).exists() and path.samefile(i) for i in inputs):
        raise ValueError(f"-o {output} is also an input. Choose another file.")
    if path.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), output)
    if not path.parent.is_dir():
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), str(path.parent))
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), output)
