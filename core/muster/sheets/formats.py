"""Sheets as text, Markdown, a web page and a summary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape

from muster.rules.lists.remedies import NO_REMEDY
from muster.sheets.content import Section, Sheet, UnitLine, points_in_words
from muster.wording import Bullets, Heading, Page, Table, plural, printable, render

_COLUMNS = "Models", "Unit", "Options", "Points"
_SHARES = "Shares of the limit"

# In VS Code's preview, the variables give the page the colours of the editor's theme.
_STYLE = """
body { margin: 0 auto; padding: 0 1.25em; max-width: 48em; font: 15px/1.4 system-ui, sans-serif;
  color: var(--vscode-editor-foreground, #111); background: var(--vscode-editor-background, #fff);
  overflow-wrap: anywhere; }
article { padding: 1.5em 0; }
article + article { border-top: 3px double #888; }
h1 { margin: 0; font-size: 1.7em; line-height: 1.2; }
h2 { margin: 1.3em 0 .3em; font-size: 1.1em; break-after: avoid; }
p, ul { margin: .25em 0; }
.split { display: flex; justify-content: space-between; align-items: baseline; gap: 1em; }
.split > :last-child { flex: none; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .3em 0 .3em .8em; border-bottom: 1px solid #8886; text-align: left;
  vertical-align: top; font-variant-numeric: tabular-nums; }
th { font-size: .85em; border-color: #888; }
tr > :first-child, tr > :last-child { width: 3.6rem; padding-left: 0; text-align: right; }
tr > :nth-child(2) { width: 28%; }
td bdi { display: inline-block; }
tr, li { break-inside: avoid; }
aside { margin-top: 1em; padding: .1em .9em .2em; border-left: 5px solid #c9372c; }
aside.legal { border-color: #2a8a4a; }
aside h2 { margin-top: .3em; }
ul { padding-left: 1.3em; }
@media screen and (max-width: 34em) {
  body { padding: 0 .75em; }
  header .split { flex-direction: column; gap: 0; }
  tr { display: grid; grid-template-columns: 3.2rem 1fr 3.2rem; border-bottom: 1px solid #8886; }
  tr > :nth-child(n) { width: auto; border: 0; }
  tr > :nth-child(3) { grid-area: 2 / 2 / 3 / 4; padding-top: 0; font-size: .9em; }
  th:nth-child(3), td:empty { display: none; }
}
@page { margin: 15mm; }
@media print {
  body { padding: 0; max-width: none; font-size: 10pt; color: #000; background: none; }
  /* Browsers repeat a table's header on every page. */
  article { display: table; table-layout: fixed; width: 100%; padding: 0; }
  header { display: table-header-group; break-inside: avoid; }
  article + article { border: 0; break-before: page; }
}
"""


def _figure(number: int | None) -> str:
    return "?" if number is None else str(number)


def _total(sheet: Sheet) -> str:
    return f"{_figure(sheet.points)} of {points_in_words(sheet.limit)}"


def _army(sheet: Sheet) -> str:
    return f"{sheet.catalogue or '?'}, version {sheet.version or '?'}"


def _cells(unit: UnitLine) -> tuple[str, str, str, str]:
    return _figure(unit.models), unit.name, ", ".join(unit.options), _figure(unit.points)


def _sentence(unit: UnitLine) -> str:
    models, name, options, _ = _cells(unit)
    size = "" if unit.models == 1 else f", {models} models"
    return f"{name}{size}{options and ', with '}{options}: {points_in_words(unit.points)}"


def _advice(sheet: Sheet) -> str:
    """Return the line that leads the remedies, or that stands in their place."""
    if not sheet.remedies:
        return NO_REMEDY
    return f"{'Any one of these' if len(sheet.remedies) > 1 else 'This'} would make it legal:"


def _text_lines(sheet: Sheet) -> Iterator[str]:
    # Nothing is set in columns, since messages are seldom shown in a fixed-width font.
    def paragraph(title: str, items: Iterable[str]) -> list[str]:
        return ["", title, *(f"- {item}" for item in items)]

    yield from (sheet.name, _army(sheet), _total(sheet))
    yield from paragraph(sheet.verdict, sheet.problems)
    if sheet.remedies is not None:
        yield from paragraph(_advice(sheet), sheet.remedies)
    for section in sheet.sections:
        title = f"{section.name}: {points_in_words(section.points)}"
        yield from paragraph(title, map(_sentence, section.units))
    if sheet.shares:
        yield from paragraph(_SHARES, sheet.shares)


def as_text(sheets: Sequence[Sheet]) -> str:
    texts = ("\n".join(map(printable, _text_lines(sheet))) for sheet in sheets)
    return f"\n\n{'-' * 20}\n\n".join(texts) + "\n"


def as_markdown(sheets: Sequence[Sheet]) -> str:
    page: Page = []
    for sheet in sheets:
        page += [Heading(sheet.name, 1), _army(sheet), Heading(_total(sheet))]
        page.append(Heading(sheet.verdict, 2))
        page += [Bullets(sheet.problems)] if sheet.problems else []
        page += [] if sheet.remedies is None else [_advice(sheet)]
        page += [Bullets(sheet.remedies)] if sheet.remedies else []
        for section in sheet.sections:
            page.append(Heading(f"{section.name}: {points_in_words(section.points)}", 2))
            page += [Table(_COLUMNS, list(map(_cells, section.units)))] if section.units else []
        page += [Heading(_SHARES, 2), Bullets(sheet.shares)] if sheet.shares else []
    return render(page, markdown=True) + "\n"


def _summary_row(sheet: Sheet) -> list[str]:
    version = sheet.outdated_version or sheet.version
    verdict = "Outdated" if sheet.outdated_version else sheet.verdict
    return [sheet.name, sheet.catalogue, version, _total(sheet), verdict, sheet.file]


def as_summary(sheets: Sequence[Sheet]) -> str:
    first, *others = map(_summary_row, sheets)
    return render([Table(first, others)], markdown=False) + "\n"


def _element(tag: str, *texts: str) -> str:
    """Escape the texts. <bdi> keeps a right-to-left name from turning its neighbours round."""
    content = " ".join(f"<bdi>{escape(printable(text))}</bdi>" for text in texts)
    return f"<{tag}>{content}</{tag}>"


def _html_list(items: Sequence[str]) -> str:
    return f"<ul>{''.join(_element('li', item) for item in items)}</ul>" if items else ""


def _html_section(section: Section) -> Iterator[str]:
    total = _element("span", points_in_words(section.points))
    yield f'<h2 class="split">{_element("span", section.name)} {total}</h2>'
    if section.units:
        headings = "".join(f"<th>{column}</th>" for column in _COLUMNS)
        yield f"<table><thead><tr>{headings}</tr></thead>"
        for unit in section.units:
            models, name, _, points = _cells(unit)
            # An element for each option, so that lines break between them.
            options = [f"{option}," for option in unit.options[:-1]]
            cells = [models], [name], [*options, *unit.options[-1:]], [points]
            yield f"<tr>{''.join(_element('td', *cell) for cell in cells)}</tr>"
        yield "</table>"


def _html_sheet(sheet: Sheet) -> Iterator[str]:
    yield "<article><header>" + _element("h1", sheet.name)
    yield f'<p class="split">{_element("span", _army(sheet))} {_element("b", _total(sheet))}</p>'
    yield "</header>"
    yield '<aside class="legal">' if sheet.verdict == "Legal" else "<aside>"
    yield _element("h2", sheet.verdict) + _html_list(sheet.problems)
    if sheet.remedies is not None:
        yield _element("p", _advice(sheet)) + _html_list(sheet.remedies)
    yield "</aside>"
    for section in sheet.sections:
        yield from _html_section(section)
    if sheet.shares:
        yield _element("h2", _SHARES) + _html_list(sheet.shares)
    yield "</article>"


def as_html(sheets: Sequence[Sheet]) -> str:
    title = sheets[0].name if len(sheets) == 1 else plural(len(sheets), "army list")
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<title>{escape(printable(title))}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
        *(line for sheet in sheets for line in _html_sheet(sheet)),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)


FORMATS: dict[str, Callable[[Sequence[Sheet]], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "html": as_html,
    "summary": as_summary,
}
