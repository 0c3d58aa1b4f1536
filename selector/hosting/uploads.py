"""Uploaded files, kept in a private temporary folder until the server stops, and readable only by their uploader."""

import hashlib
import shutil
import tempfile
import threading
import weakref
from pathlib import Path
from typing import IO

from cachetools import LRUCache

from selector.errors import InputError
from selector.tables.limits import Limits

FILES_AT_THE_LIMIT = 10  # The folder holds this many files of the largest size, or many more small ones.
SMALLEST_CHARGE = 100_000
CHUNK_BYTES = 1 << 20


class MissingUpload(InputError):
    """The file is not here for this visitor. Whether it is here for another is not revealed."""


class _Files(LRUCache[tuple[str, str], Path]):
    def popitem(self) -> tuple[tuple[str, str], Path]:
        key, path = super().popitem()
        path.unlink(missing_ok=True)
        return key, path


class Uploads:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._folder = tempfile.mkdtemp(prefix="selector-")
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._files = _Files(
            FILES_AT_THE_LIMIT * limits.file_bytes, lambda path: max(path.stat().st_size, SMALLEST_CHARGE)
        )
        self._served: dict[str, Path] = {}
        self._lock = threading.Lock()

    def save(self, visitor: str, stream: IO[bytes]) -> str:
        """Keep a visitor's file, and return its id."""
        file_id, path = self._copy(stream)
        with self._lock:
            if (visitor, file_id) in self._files:
                path.unlink()
            else:
                self._files[visitor, file_id] = path
        return file_id

    def serve(self, stream: IO[bytes]) -> str:
        """Keep a file that whoever started the server offers to every visitor."""
        file_id, path = self._copy(stream)
        self._served[file_id] = path
        return file_id

    def path(self, visitor: str, file_id: str, name: str) -> Path:
        with self._lock:
            path = self._files.get((visitor, file_id)) or self._served.get(file_id)
        if path is None:
            raise MissingUpload(
                f"This analysis needs the file `{name}`. An upload is private to one browser and lasts until "
                "Selector restarts. Upload the same file again, and the analysis will reopen as it was."
            )
        return path

    def _copy(self, stream: IO[bytes]) -> tuple[str, Path]:
        content = hashlib.sha256()
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as copy:
            try:
                while chunk := stream.read(CHUNK_BYTES):
                    self._limits.check_size(copy.tell() + len(chunk))
                    content.update(chunk)
                    copy.write(chunk)
            except BaseException:
                copy.close()
                Path(copy.name).unlink()
                raise
        return content.hexdigest(), Path(copy.name)
