"""Writing an .xlsx workbook of one plain sheet, in a quarter of the time that a library takes."""

import io
import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile

Cell = str | int | bool | None

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# Style 1 is text, so that "007" stays text when it is edited. Style 2 is bold.
_FIXED_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/></Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/>
</Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="{_LINKS}/styles" Target="styles.xml"/></Relationships>""",
    "xl/styles.xml": f"""<styleSheet {_MAIN}><fonts count="2">
<font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>
<cellXfs count="3"><xf xfId="0"/><xf xfId="0" numFmtId="49" applyNumberFormat="1"/>
<xf xfId="0" fontId="1" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>""",
}
_WORKBOOK = f"""<workbook {_MAIN} xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>
<sheets><sheet name="Points" sheetId="1" r:id="rId1"/></sheets><definedNames>
<definedName name="_xlnm._FilterDatabase" localSheetId="0" hidden="1">Points!{{area}}</definedName>
</definedNames></workbook>"""
_SHEET = f"""<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols>{{columns}}</cols><sheetData>{{rows}}</sheetData><autoFilter ref="{{area}}"/></worksheet>"""
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_WIDEST = 44


def write_workbook(rows: Sequence[Sequence[Cell]]) -> bytes:
    """Return a workbook whose first row holds the headings, of which there are at most 26."""
    columns = []
    for number, values in enumerate(zip(*rows, strict=True), 1):
        width = min(max(len(str(value)) for value in set(values)) + 4, _WIDEST)
        columns.append(f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>')
    lines = []
    for number, row in enumerate(rows, 1):
        cells = (
            f'<c r="{letter}{number}"{_content(value, 2 if number == 1 else 1)}</c>'
            for letter, value in zip(ascii_uppercase, row, strict=False)
            if value is not None
        )
        lines.append(f'<row r="{number}">{"".join(cells)}</row>')
    last = ascii_uppercase[len(columns) - 1]
    parts = _FIXED_PARTS | {
        "xl/workbook.xml": _WORKBOOK.format(area=f"$A$1:${last}${len(rows)}"),
        "xl/worksheets/sheet1.xml": _SHEET.format(
            columns="".join(columns), rows="".join(lines), area=f"A1:{last}{len(rows)}"
        ),
    }
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, xml in parts.items():
            archive.writestr(name, f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}')
    return output.getvalue()


@lru_cache(maxsize=4096, typed=True)
def _content(value: Cell, style: int) -> str:
    """Return a cell's XML after its coordinates. Text is never taken for a formula."""
    if isinstance(value, str):
        text = escape(_LOOKS_ESCAPED.sub("_x005F_", value), quote=False)
        return f' s="{style}" t="inlineStr"><is><t>{text}</t></is>'
    return f' t="b"><v>{value:d}</v>' if isinstance(value, bool) else f"><v>{value}</v>"
