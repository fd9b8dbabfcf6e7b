"""One event, and ways to write it to a file."""

import csv
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta, timezone
from xml.sax.saxutils import escape

TEXTS = [
    "Landslide buries homes in Orvane after heavy rain",
    'At least 1,200 people flee Orvane, "more may follow"; café shut',
    "Nine dead in Orvane landslide\nRoad to Kelvarra closed",
    "Police lower Orvane landslide toll to seven",
    "Road to Kelvarra reopens after landslide",
]
TIMES = [datetime(2031, 3, 13, 21, 5, tzinfo=UTC) + i * timedelta(hours=7) for i in range(5)]
EVENT = list(zip(TEXTS, TIMES, strict=True))

STAMPS = [
    lambda time: time.isoformat(),
    lambda time: time.astimezone(timezone(timedelta(hours=9))).isoformat(),
    lambda time: f"{time:%Y-%m-%d %H:%M}",
    lambda time: f"{time:%d/%m/%Y %H:%M}",
    lambda time: f"{time:%m/%d/%y %I:%M %p}",
    lambda time: f"{time:%d.%m.%Y %H:%M:%S}",
    lambda time: f"{time:%B %d, %Y at %I:%M%p}",
    lambda time: f"{time:%a %b %d %H:%M:%S +0000 %Y}",
    lambda time: f"{time - timedelta(hours=5):%Y-%m-%d %H:%M:%S} EST",
    lambda time: int(time.timestamp()),
    lambda time: int(time.timestamp() * 1000),
]


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def workbook(*sheets):
    """The least that is an xlsx file. Each sheet is a list of rows."""
    schemas = "http://schemas.openxmlformats.org"
    kinds, main = (
        f"{schemas}/officeDocument/2006/relationships",
        f"{schemas}/spreadsheetml/2006/main",
    )

    def links(kind, targets):
        each = (
            f'<Relationship Id="r{i}" Type="{kinds}/{kind}" Target="{t}"/>'
            for i, t in enumerate(targets)
        )
        space = f"{schemas}/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    names = [f"worksheets/{i}.xml" for i in range(len(sheets))]
    listed = "".join(
        f'<sheet name="S{i}" sheetId="{i + 1}" r:id="r{i}"/>' for i in range(len(sheets))
    )
    files = {
        "_rels/.rels": links("officeDocument", ["xl/workbook.xml"]),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{kinds}">'
        f"<sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": links("worksheet", names),
    }
    for name, rows in zip(names, sheets, strict=True):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        files[f"xl/{name}"] = f'<worksheet xmlns="{main}"><sheetData>{data}</sheetData></worksheet>'
    return zipped(files)


def rows(records):
    return [list(records[0]), *(list(record.values()) for record in records)]


def table(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def json_lines(values):
    return "\n".join(map(json.dumps, values))


def columns(records):
    return {key: [record[key] for record in records] for key in records[0]}


LAYOUTS = {
    "csv": lambda r: table(rows(r)),
    "semicolons": lambda r: table(rows(r), delimiter=";").encode("cp1252"),
    "tabs": lambda r: table(rows(r), delimiter="\t").encode("utf-16"),
    "returns": lambda r: table(rows(r), lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title": lambda r: table([["Mentions of the landslide in Orvane"], [], *rows(r)]),
    "no header": lambda r: table(rows(r)[1:]),
    "zip": lambda r: zipped({"a/posts": table(rows(r)), "README": "All posts are made up."}),
    "workbook": lambda r: workbook([["Query", "landslide or mudslide in Orvane"]], rows(r)),
    "array": lambda r: json.dumps(r, indent=1),
    "lines": json_lines,
    "concatenated": lambda r: "".join(json.dumps(one, indent=1) for one in r),
    "pages": lambda r: "".join(json.dumps({"hits": page}) for page in (r[:2], r[2:])),
    "nested": lambda r: json.dumps({"a": {"b": [{"c": [{"d": one} for one in r]}]}, "n": 5}),
    "by id": lambda r: json.dumps({f"p{i}": one for i, one in enumerate(r)}),
    "by key": lambda r: json.dumps({"k" * (i + 1): one for i, one in enumerate(r)}),
    "columns": lambda r: json.dumps(columns(r)),
    "pandas": lambda r: json.dumps({k: dict(enumerate(v)) for k, v in columns(r).items()}),
    "pandas split": lambda r: json.dumps({"columns": rows(r)[0], "data": rows(r)[1:]}),
    "pandas values": lambda r: json.dumps(rows(r)[1:]),
}
