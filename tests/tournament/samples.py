"""Pairing files in the layouts of real programs, with sample players."""

import io
import zipfile
from datetime import date
from xml.sax.saxutils import escape

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def _zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def _xlsx_cell(place, value):
    if isinstance(value, date):
        return f'<c r="{place}" s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
    if not isinstance(value, str):
        return f'<c r="{place}"><v>{value}</v></c>'
    if value.startswith("#"):
        return f'<c r="{place}" t="e"><f>VLOOKUP(1,X1:Y9,2)</f><v>{value}</v></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""


def xlsx(sheets, more=""):
    """`sheets` has the rows of each by its name. `more` is further XML for the rows."""
    parts, names, links = {}, "", ""
    for number, (name, rows) in enumerate(sheets.items(), 1):
        cells = (
            "".join(_xlsx_cell(f"{chr(65 + x)}{y}", v) for x, v in enumerate(row)) for y, row in enumerate(rows, 1)
        )
        data = "".join(f'<row r="{y}">{row}</row>' for y, row in enumerate(cells, 1))
        parts[f"xl/worksheets/sheet{number}.xml"] = (
            f"<worksheet {_MAIN}><sheetData>{data}{more}</sheetData></worksheet>"
        )
        names += f'<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>'
        links += f'<Relationship Id="r{number}" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet{number}.xml"/>'
    formats = '<xf numFmtId="0"/><xf numFmtId="14"/>'  # general, and a date
    book = f'<Relationship Id="r" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    return _zipped(
        parts
        | {
            "_rels/.rels": f"<Relationships>{book}</Relationships>",
            "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{names}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
            "xl/styles.xml": f"<styleSheet {_MAIN}><cellXfs>{formats}</cellXfs></styleSheet>",
        }
    )


def _ods_cell(value):
    kind = "date" if isinstance(value, date) else "string" if isinstance(value, str) else "float"
    stored = {"date": f'office:date-value="{value}"', "float": f'office:value="{value}"'}.get(kind, "")
    text = f"<text:p>{escape(str(value))}</text:p>"
    return f'<table:table-cell office:value-type="{kind}" {stored}>{text}</table:table-cell>'


def ods(sheets):
    tables = ""
    for name, rows in sheets.items():
        data = "".join(f"<table:table-row>{''.join(map(_ods_cell, row or ['']))}</table:table-row>" for row in rows)
        tables += f'<table:table table:name="{name}">{data}</table:table>'
    return _zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:spreadsheet>{tables}</office:spreadsheet>"
            "</office:document-content>",
        }
    )


def trf(*players, by_bytes=False):
    """Each player is a name, the points, and a block for each round, such as `2 w 1`."""
    lines = ["012 Sample Open", "022 Sampletown", "062 5 (5)", "132" + " " * 88 + "26/09/01  26/09/02"]
    for number, (name, points, *rounds) in enumerate(players, 1):
        padded = name + " " * (33 - len(name.encode() if by_bytes else name))
        blocks = "".join(f"  {each.split()[0]:>4} {each.split(None, 1)[1]:<3}" for each in rounds)
        rating = 2300 - 100 * number
        lines.append(f"001 {number:4} m    {padded} {rating} ESP {0:11} 1990/01/01 {points:4.1f} {number:4}{blocks}")
    return "\r\n".join([*lines, ""]).encode()


TRF_PLAYERS = (
    ("Peña,A", 0.5, "4 w =", "3 b"),
    ("Player,B", 1, "5 b 1", "4 w"),
    ("Player,C", 1, "0000 - U", "1 w"),
    ("Player,D", 0.5, "1 b =", "2 b"),
    ("Player,E", 0, "2 w 0", "0000 - U"),
)
SWISS_MANAGER_PLAYERS = (
    "Nr;Name;Titel;Identnr;EloNat;EloInt;Geburt;Fed;FideIdent;Rang;Nachname;Vorname\r\n"
    "1;Peña A;FM;;0;2300;01.01.1990;ESP;123;1;Peña;A\r\n"
    + "".join(f"{number};Player {each};;;1700;0;;ESP;0;2;Player;{each}\r\n" for number, each in enumerate("BCDE", 2))
).encode("cp1252")
SWISS_MANAGER_PAIRINGS = (
    b"Runde;Brett;IdentW;IdentS;NrW;NrS;ErgW;ErgS;Kontumaz;Erg;Mnr;ErgEloW;ErgEloS\r\n"
    b"1;1;11;44;1;4;0,5;0,5;;0,5:0,5;0;;\r\n1;2;55;22;5;2;0;1;;0:1;0;;\r\n1;3;33;0;3;-1;1;1;;1:1;0;;\r\n"
    b"2;1;22;44;2;4;0;0;;0:0;0;;\r\n2;2;33;11;3;1;0;0;;0:0;0;;\r\n2;3;55;0;5;-1;0;0;;0:0;0;;\r\n"
)
