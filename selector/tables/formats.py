"""What kind of file some bytes are, judged by their content: names and extensions are often wrong."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO, Any, NamedTuple

import filetype
import pandas as pd

from selector.errors import InputError, quoted
from selector.tables.columns import table_in
from selector.tables.labelled import read_labelled
from selector.tables.limits import Limits
from selector.tables.options import NoTable, Options
from selector.tables.parquet import read_parquet
from selector.tables.rfiles import read_r
from selector.tables.text import text_grid
from selector.tables.workbooks import read_workbook


class Format(NamedTuple):
    title: str
    signature: bytes  # a pattern for the file's first bytes
    read: Callable[[bytes, Options], pd.DataFrame]


_ZIP = b"PK\x03\x04"
_FORMATS = (
    Format("a workbook", _ZIP + b"|\xd0\xcf\x11\xe0", read_workbook),
    Format("a Parquet file", rb"PAR1[\x00-\x08\x15]", read_parquet),
    Format("an SPSS file", rb"\$FL[23]@", partial(read_labelled, kind="sav")),
    Format("an SPSS portable file", rb".{,60}SPSS PORT FILE|.{400,500}SPSSPORT", partial(read_labelled, kind="por")),
    Format("a Stata file", rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", partial(read_labelled, kind="dta")),
    Format("a SAS file", rb"\x00{12}\xc2\xea\x81\x60", partial(read_labelled, kind="sas7bdat")),
    Format("a SAS transport file", rb"HEADER RECORD\*{7}LIB", partial(read_labelled, kind="xport")),
    Format("an R file", rb"RD[XBA][23]\n|X\n\x00\x00|B\n[\x02\x03]\x00|A\n[23]\n\d{6}\n\d{6}\n", read_r),
)
_TEXT = Format("text", b"", lambda content, options: table_in(text_grid(content, options), options))
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin"}
_SAMPLE = 8192


def format_of(content: bytes) -> Format:
    start = content[:_SAMPLE]
    for candidate in _FORMATS:
        if re.match(candidate.signature, start, re.DOTALL):
            return candidate
    # Some signatures are plain letters: a bitmap starts like a header that opens with BMI.
    is_binary = re.search(rb"[\x00-\x08]", start) and not start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if (is_binary or start.startswith((b"%PDF", b"{\\rtf"))) and (kind := filetype.guess(start)):
        raise _not_a_table(kind)
    return _TEXT


def unpacked(content: bytes, limits: Limits) -> bytes:
    """The content of a compressed file or of an archive of one file; any other file as it is."""
    for signature, opener in _COMPRESSIONS.items():
        if re.match(signature, content):
            with opener(io.BytesIO(content)) as stream:
                content = stream.read(limits.file_bytes + 1)
            limits.check_size(len(content), unpacked=True)
    if content.startswith(_ZIP):
        content = _unzipped(content, limits, may_be_archive=True)
    return content


def _unzipped(content: bytes, limits: Limits, may_be_archive: bool) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_size(sum(member.file_size for member in archive.infolist()), unpacked=True)
        names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
        if _WORKBOOK_PARTS & set(names) or ("mimetype" in names and b".spreadsheet" in archive.read("mimetype")):
            return content
        if (kind := filetype.guess(content[:_SAMPLE])) and kind.extension != "zip":
            raise _not_a_table(kind)
        if len(names) != 1 or not may_be_archive:
            raise InputError(f"The archive holds {quoted(names) or 'no file'}. Unpack it and choose one table.")
        if archive.getinfo(names[0]).flag_bits & 1:
            raise InputError("The archive is protected by a password. Unpack it and choose the table inside.")
        inner = archive.read(names[0])
    return _unzipped(inner, limits, may_be_archive=False) if inner.startswith(_ZIP) else inner


def _not_a_table(kind: Any) -> NoTable:
    what = "an image" if kind.mime.startswith("image/") else f"a file of type {kind.extension.upper()}"
    return NoTable(f"This is {what}, not a table. Save the data as CSV or as an Excel workbook.")
