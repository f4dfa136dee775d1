import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from chartmark.core import InputError
from chartmark.tabular.workbook import open_workbook

SPACE = 'xmlns="urn:sheet" xmlns:r="urn:links"'
LINKS = {"worksheet": "/xl/one.xml", "sharedStrings": "strings.xml", "styles": "styles.xml"}
PARTS = {
    "_rels/workbook.xml.rels": "".join(
        f'<Relationship Id="to-{kind}" Type="urn:/{kind}" Target="{path}"/>'
        for kind, path in LINKS.items()
    ),
    "workbook.xml": '<workbookPr date1904="1"/><sheets><sheet name="A" r:id="to-worksheet"/>'
    '<sheet name="B" state="hidden" r:id="to-worksheet"/></sheets>',
    "styles.xml": '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>',
    "strings.xml": "<si><t>id</t></si><si><t>date</t></si><si><t>text</t></si>"
    "<si><r><t>Caffè_x000D_\n</t></r><r><rPr/><t>5 mg</t></r><rPh><t>no</t></rPh></si>",
    "one.xml": '<sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c>'
    '</row><row r="5"><c r="A5"><v>1E+3</v></c><c r="B5" s="1"/><c r="C5" t="s"><v>3</v></c></row>'
    '<row><c r="B6" s="1"><v>42827</v></c><c r="C6" t="e"><f>-fever</f><v>#NAME?</v></c></row>'
    "</sheetData>",
}


def rows(start=""):
    stream = io.BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for name, content in PARTS.items():
            opening = start if name == "strings.xml" else ""
            archive.writestr(f"xl/{name}", f"{opening}<part {SPACE}>{content}</part>")
    with open_workbook(stream, "a.xlsx") as (table,):
        return list(table.rows)


def test_cells_as_excel_stores_them():
    assert rows() == [(5, ["1000", "", "Caffè\r\n5 mg"]), (6, ["", "2021-04-03", "=-fever"])]


def test_entities_and_bombs_are_refused():
    with pytest.raises(InputError, match="entities"):
        rows('<!DOCTYPE part [<!ENTITY a "b">]>')
    with pytest.raises(InputError, match="times its size"):
        rows(" " * 60_000_000)
