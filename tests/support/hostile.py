"""Small workbooks that ask for a great deal."""

import io
import struct
import zipfile
import zlib

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"


def workbook(*sheets, shared=""):
    """Each sheet is the XML of its rows."""
    numbers = range(1, len(sheets) + 1)
    tabs = "".join(f'<sheet name="A{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    links = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/sheet{n}.xml"/>'
        for n in numbers
    )
    root = f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    parts = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}">'
        f"<sheets>{tabs}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/sharedStrings.xml": f"<sst {MAIN}><si><t>{shared}</t></si></sst>",
    }
    for n, rows in enumerate(sheets, 1):
        parts[f"xl/worksheets/sheet{n}.xml"] = (
            f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>"
        )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return file.getvalue()


def understated():
    """Its sheet claims to be 100 bytes long, with their checksum."""
    content = workbook(" " * 120_000_000)
    with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(SHEET) as sheet:
        part, claimed = archive.getinfo(SHEET), zlib.crc32(sheet.read(100))
    true = struct.pack("<3I", part.CRC, part.compress_size, part.file_size)
    return content.replace(true, struct.pack("<3I", claimed, part.compress_size, 100))


def cell(row, column="A"):
    return f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>'


HOSTILE = {
    "one long string in 100,000 cells": lambda: workbook(
        '<row><c t="s"><v>0</v></c></row>' * 100_000, shared="x" * 32_000
    ),
    "a part that understates its size": understated,
    "a row of 3 million empty cells": lambda: workbook(f"<row>{'<c/>' * 3_000_000}</row>"),
    "50 sheets with only their last row": lambda: workbook(*[cell(1_048_576)] * 50),
    "50 sheets with their first and last row": lambda: workbook(*[cell(1) + cell(1_048_576)] * 50),
    "two far corners": lambda: workbook(cell(1) + cell(1_048_576, "XFD")),
}
