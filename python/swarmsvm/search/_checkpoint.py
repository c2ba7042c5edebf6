"""The scores of a search so far, in a file. docs/formats.md has its layout.

A resumed search runs again from its start, and takes each answer that the file has. So it ends as
an unbroken one does, and no optimiser has a state to store.
"""

import hashlib
import json
import os
import struct
import tempfile
import time
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from swarmsvm.search._evaluation import Evaluate, Folds, Request

_FORMAT = "swarmsvm checkpoint"
_VERSION = 1
#: A grid is one long generation, so its candidates are stored this often.
_SECONDS_BETWEEN_WRITES = 20.0


def _encode(record: Mapping[str, Any]) -> bytes:
    text = json.dumps(record, separators=(",", ":")).encode()
    return b"%08x %s\n" % (zlib.crc32(text), text)


def _decode(line: bytes) -> Any:
    checksum, _, text = line.partition(b" ")
    return json.loads(text) if checksum == b"%08x" % zlib.crc32(text) else None


def _key(request: Request, position: int) -> str:
    values, masks, needed_mean = request.candidates[position]
    numbers = [*values, needed_mean, *request.fold_order]
    packed = struct.pack(f"<{len(numbers)}d", *numbers) + b"".join(masks)
    return hashlib.blake2b(packed, digest_size=12).hexdigest()


class Checkpoint:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._header: dict[str, Any] | None = None
        self._scores: dict[str, Folds] = {}
        self._size = 0
        #: The candidates of the generations that were finished.
        self.n_evals = 0
        if not self._path.parent.is_dir():
            raise FileNotFoundError(f"The folder of the checkpoint {str(path)!r} does not exist.")
        content = self._path.read_bytes() if self._path.exists() else b""
        if content:
            self._read(content)

    def _refuse(self, reason: str) -> ValueError:
        return ValueError(
            f"The checkpoint {str(self._path)!r} {reason}. It is left as it is: name another file, "
            "or delete it to start afresh."
        )

    def _read(self, content: bytes) -> None:
        # What follows the last line break is a record that was cut short, and does not count.
        self._size = content.rfind(b"\n") + 1
        header, *records = [_decode(line) for line in content[: self._size].splitlines()] or [None]
        if not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise self._refuse("is not one that swarmsvm wrote, or is damaged")
        if header["version"] > _VERSION:
            raise self._refuse(
                f"has format version {header['version']}, which needs a newer swarmsvm"
            )
        if None in records:
            raise self._refuse(f"is damaged in line {records.index(None) + 2}")
        self._header = header
        for record in records:
            self._scores |= record.get("scores", {})
            self.n_evals = max(self.n_evals, record.get("n_evals", 0))

    @property
    def seed(self) -> int | None:
        return None if self._header is None else int(self._header["seed"])

    def claim(self, seed: int, digests: Mapping[str, str]) -> None:
        """Start the file, or refuse it unless it is of the same search."""
        if self._header is None:
            header = {"format": _FORMAT, "version": _VERSION, "seed": seed, "digests": digests}
            with tempfile.TemporaryDirectory(dir=self._path.parent) as folder:
                draft = Path(folder, self._path.name)
                self._size = draft.write_bytes(_encode(header))
                draft.replace(self._path)
            self._header = header
            return
        stored = self._header["digests"]
        differing = [name for name in stored if digests.get(name) != stored[name]]
        # The seed draws the folds and the data places the ranges, so the first is the cause.
        if causes := ["random_state"] * (seed != self.seed) + differing:
            raise self._refuse(f"is of a search with other {causes[0]}")

    def _append(self, record: Mapping[str, Any]) -> None:
        with self._path.open("r+b") as file:
            file.truncate(file.seek(self._size))
            self._size += file.write(_encode(record))

    def finish_generation(self, n_evals: int) -> bool:
        """Return whether it is new, and not one that an earlier run finished."""
        if n_evals <= self.n_evals:
            return False
        self._append({"n_evals": n_evals})
        self.n_evals = n_evals
        return True

    def answer(self, evaluate: Evaluate, request: Request) -> list[Folds]:
        deadline = time.monotonic() + request.seconds
        keys = [_key(request, position) for position in range(len(request.candidates))]
        while waiting := [position for position, key in enumerate(keys) if key not in self._scores]:
            seconds = min(deadline - time.monotonic(), _SECONDS_BETWEEN_WRITES)
            answers = zip(waiting, evaluate(request.part(waiting, seconds)), strict=True)
            new = {keys[position]: folds for position, folds in answers if any(folds)}
            self._append({"scores": new})
            self._scores |= new
            if time.monotonic() >= deadline:
                break
        return [self._scores.get(key, [None] * len(request.fold_order)) for key in keys]
