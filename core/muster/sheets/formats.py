"""Sheets as text, Markdown, a web page and a summary."""

from collections.abc import Callable, Iterator, Sequence
from html import escape

from muster.sheets.content import OptionLine, Section, Sheet, UnitLine
from muster.wording import Bullets, Heading, Page, Table, plural, printable, render

_COLUMNS = "Models", "Unit", "Options", "Points"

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
footer { margin-top: 1.3em; padding: .1em .9em .5em; border-left: 5px solid #c9372c;
  break-inside: avoid; }
footer.legal { border-color: #2a8a4a; }
footer h2 { margin-top: .3em; }
@page { margin: 15mm; }
@media print {
  body { padding: 0; max-width: none; font-size: 10pt; color: #000; background: none; }
  article { padding: 0; }
  article + article { border: 0; break-before: page; }
}
"""


def _figure(number: int | None) -> str:
    return "?" if number is None else str(number)


def _points(points: int | None) -> str:
    return "? points" if points is None else plural(points, "point")


def _total(sheet: Sheet) -> str:
    return f"{_figure(sheet.points)} of {_points(sheet.limit)}"


def _army(sheet: Sheet) -> str:
    return f"{sheet.catalogue or '?'}, version {sheet.version or '?'}"


def _option(option: OptionLine) -> str:
    times = f"{option.times} × " if option.times > 1 else ""
    return times + option.name + (f" ({option.points})" if option.points else "")


def _cells(unit: UnitLine) -> tuple[str, str, str, str]:
    options = ", ".join(map(_option, unit.options))
    return _figure(unit.models), unit.name, options, _figure(unit.points)


def _sentence(unit: UnitLine) -> str:
    models, name, options, _ = _cells(unit)
    size = "" if unit.models == 1 else f", {models} models"
    return f"{name}{size}{options and ', with '}{options}: {_points(unit.points)}"


def _remedies_title(sheet: Sheet) -> str:
    return f"{'Any one of these' if len(sheet.remedies) > 1 else 'This'} would make it legal:"


def _text_lines(sheet: Sheet) -> Iterator[str]:
    """Nothing is set in columns, since messages are seldom shown in a fixed-width font."""
    yield from (sheet.name, _army(sheet), _total(sheet))
    for section in sheet.sections:
        yield from ("", f"{section.name}: {_points(section.points)}")
        yield from (f"- {_sentence(unit)}" for unit in section.units)
    yield from ("", sheet.verdict)
    yield from (f"- {problem}" for problem in sheet.problems)
    if sheet.remedies:
        yield from ("", _remedies_title(sheet))
        yield from (f"- {remedy}" for remedy in sheet.remedies)


def as_text(sheets: Sequence[Sheet]) -> str:
    texts = ("\n".join(map(printable, _text_lines(sheet))) for sheet in sheets)
    return f"\n\n{'-' * 20}\n\n".join(texts) + "\n"


def as_markdown(sheets: Sequence[Sheet]) -> str:
    page: Page = []
    for sheet in sheets:
        page += [Heading(sheet.name, 1), _army(sheet), Heading(_total(sheet))]
        for section in sheet.sections:
            page.append(Heading(f"{section.name}: {_points(section.points)}", 2))
            page += [Table(_COLUMNS, list(map(_cells, section.units)))] if section.units else []
        page.append(Heading(sheet.verdict, 2))
        page += [Bullets(sheet.problems)] if sheet.problems else []
        page += [_remedies_title(sheet), Bullets(sheet.remedies)] if sheet.remedies else []
    return render(page, markdown=True) + "\n"


def as_summary(sheets: Sequence[Sheet]) -> str:
    first, *others = (
        [one.name, one.catalogue, one.version, _total(one), one.verdict, one.file] for one in sheets
    )
    return render([Table(first, others)], markdown=False) + "\n"


def _element(tag: str, *texts: str) -> str:
    """Escapes names. <bdi> keeps a right-to-left one from turning its neighbours round."""
    content = " ".join(f"<bdi>{escape(printable(text))}</bdi>" for text in texts)
    return f"<{tag}>{content}</{tag}>"


def _html_list(items: Sequence[str]) -> str:
    return f"<ul>{''.join(_element('li', item) for item in items)}</ul>" if items else ""


def _html_section(section: Section) -> Iterator[str]:
    total = _element("span", _points(section.points))
    yield f'<h2 class="split">{_element("span", section.name)} {total}</h2>'
    if section.units:
        yield f"<table><thead><tr>{''.join(f'<th>{one}</th>' for one in _COLUMNS)}</tr></thead>"
        for unit in section.units:
            models, name, _, points = _cells(unit)
            # An element for each option, so that lines break between them.
            options = [f"{_option(one)}," for one in unit.options[:-1]]
            cells = [models], [name], [*options, *map(_option, unit.options[-1:])], [points]
            yield f"<tr>{''.join(_element('td', *cell) for cell in cells)}</tr>"
        yield "</table>"


def _html_sheet(sheet: Sheet) -> Iterator[str]:
    yield "<article>" + _element("h1", sheet.name)
    yield f'<p class="split">{_element("span", _army(sheet))} {_element("b", _total(sheet))}</p>'
    for section in sheet.sections:
        yield from _html_section(section)
    yield '<footer class="legal">' if sheet.verdict == "Legal" else "<footer>"
    yield _element("h2", sheet.verdict) + _html_list(sheet.problems)
    if sheet.remedies:
        yield _element("p", _remedies_title(sheet)) + _html_list(sheet.remedies)
    yield "</footer></article>"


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
