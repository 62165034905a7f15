"""Short documents, as Markdown or as plain text. All that goes in is text, never markup."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from muster.wording.words import printable

_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&$#@!{}]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//|\w+:)|(?<=www)\."
    r"|\A[-+=]|\A[0-9]+[.)](?=\s|\Z)"
)


class Heading(NamedTuple):
    text: str
    level: int | None = None
    """None for a bold line, which suits a hover better than a large title."""


class Bullets(NamedTuple):
    items: Sequence["str | Bullets"]
    """Inner bullets belong to the item before them."""


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = str | Heading | Bullets | Table
Page = list[Block]


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", printable(text))


def _bullets(block: Bullets, escape: Callable[[str], str], margin: str = "") -> str:
    return "\n".join(
        f"{margin}- {escape(one)}" if isinstance(one, str) else _bullets(one, escape, margin + "  ")
        for one in block.items
    )


def _markdown(block: Block) -> str:
    if isinstance(block, Heading):
        text = _escape(block.text.strip())
        return f"**{text}**" if block.level is None else f"{'#' * block.level} {text}"
    if isinstance(block, Bullets):
        return _bullets(block, _escape)
    if isinstance(block, Table):
        rows = [[_escape(str(cell)) for cell in row] for row in (block.header, *block.rows)]
        rows.insert(1, ["---"] * len(block.header))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return _escape(block)


def _plain(block: Block) -> str:
    if isinstance(block, Bullets):
        return _bullets(block, printable)
    if isinstance(block, Table):
        rows = [[printable(str(cell)) for cell in row] for row in (block.header, *block.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return printable(block.text if isinstance(block, Heading) else block)


def render(page: Page, markdown: bool) -> str:
    return "\n\n".join(map(_markdown if markdown else _plain, page))
