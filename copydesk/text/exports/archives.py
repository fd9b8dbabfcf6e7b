"""Files that hold several tables or files: workbooks and zip archives."""

import io
import zipfile
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator

from copydesk.text.errors import InputError
from copydesk.text.exports.tables import Row
from copydesk.text.files import Source, is_file, read_bytes

MAX_BYTES = 1 << 30  # of a workbook, or of a line, which may be a whole JSON document

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}

Part = tuple[str, Source | list[Row]]  # a file or a sheet's rows, after its name


def parts_of(path: Source) -> list[Part]:
    """The sheets of a workbook or the files of an archive, but no media. Empty for other files."""
    mark = read_bytes(path, 4) if is_file(path) else b""
    if mark not in (_ZIP, _OLD_EXCEL):
        return []
    data = io.BytesIO(read_bytes(path, MAX_BYTES))
    try:
        archive = zipfile.ZipFile(data) if mark == _ZIP else None
        if archive is None or _WORKBOOK_PARTS & {*archive.namelist()}:
            return list(_sheets(data, str(path)))
        archive.filename = str(path)
        if isinstance(path, zipfile.Path):
            return []  # An archive within an archive is not opened.
        if not (parts := list(_members(archive))):
            raise InputError(f"{path}: the archive holds no table or text")
        return parts
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise InputError(f"{path}: an archive that is damaged or has a password") from error


def _members(archive: zipfile.ZipFile) -> Iterator[Part]:
    for name in sorted(archive.namelist()):
        member = zipfile.Path(archive, name)
        if member.is_dir() or member.name.startswith("."):
            continue
        start = read_bytes(member, 1000)
        is_text = b"\0" not in start or start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        yield from [(str(member), member)] if is_text else parts_of(member)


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
