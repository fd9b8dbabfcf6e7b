"""Files that hold several tables or files: workbooks and zip archives."""

import io
import re
import zipfile
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator

from copydesk.errors import InputError
from copydesk.text.exports.tables import Row
from copydesk.text.files import Source, is_file, read_bytes

MAX_BYTES = 1 << 30  # of a workbook, or of a line, which may be a whole JSON document

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]|\0{3}")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}

Part = tuple[str, Source | list[Row]]  # a file or a sheet's rows, after its name


def parts_of(path: Source) -> list[Part]:
    """The sheets of a workbook or the files of an archive. Empty for other files."""
    mark = read_bytes(path, 4) if is_file(path) else b""
    if mark not in (_ZIP, _OLD_EXCEL):
        return []
    data = io.BytesIO(read_bytes(path, MAX_BYTES))
    try:
        archive = zipfile.ZipFile(data) if mark == _ZIP else None
        if archive is None or _WORKBOOK_PARTS & {*archive.namelist()}:
            return list(_sheets(data, str(path)))
        archive.filename = str(path)
        return [] if isinstance(path, zipfile.Path) else list(_members(archive))
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise InputError(f"{path}: an archive that is damaged or has a password") from error


def _members(archive: zipfile.ZipFile) -> Iterator[Part]:
    """Media, a README and an archive within this one are given as sheets with no rows."""
    for name in sorted(archive.namelist()):
        member = zipfile.Path(archive, name)
        if member.is_dir() or member.name.startswith("."):
            continue
        start = read_bytes(member, 1 << 16)
        is_text = start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or not _BINARY.search(start)
        if is_text and member.stem.lower() != "readme":
            yield str(member), member
        else:
            yield from parts_of(member) or [(str(member), [])]


def _sheets(data: io.BytesIO, name: str) -> Iterator[Part]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        for sheet in book.sheet_names:
            rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            cells = ([_as_shown(cell) for cell in row] for row in rows)
            yield f"{name}, sheet {sheet!r}", list(enumerate(cells, 1))
    except CalamineError as error:
        raise InputError(f"{name}: a workbook that cannot be read ({error})") from error


def _as_shown(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
