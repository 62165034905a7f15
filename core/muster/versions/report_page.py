"""A change report for people: in a terminal, a pull request or release notes."""

from collections.abc import Sequence

from muster.versions.changes import summary
from muster.versions.folding import fold
from muster.versions.report import CatalogueReport, ListEffect
from muster.wording.markup import Bullets, Heading, Page
from muster.wording.words import listing, plural, quote

_MOST_REASONS = 5


def report_page(reports: Sequence[CatalogueReport]) -> Page:
    changed = [report for report in reports if report.status != "unchanged"]
    if not changed:
        return [f"No changes in {plural(len(reports), 'catalogue')} since {reports[0].since}."]
    names = [report.name for report in changed]
    shared: list[str] = []
    own: list[list[str]] = [[] for _ in changed]
    for folded in fold(report.changes for report in changed):
        if len(folded.places) > 1:
            shared.append(folded.sentence(names))
        else:
            own[next(iter(folded.places))].append(folded.sentence())
    catalogues: list[str | Bullets] = []
    for report, lines in zip(changed, own, strict=True):
        catalogues += [_headline(report), Bullets(lines)] if lines else [_headline(report)]
    sections: dict[str, Sequence[str | Bullets]] = {
        "Lists affected": [_effect(effect) for report in changed for effect in report.lists],
        "Changes in several catalogues": shared,
        "Changes by catalogue" if len(changed) > 1 else "Changes": catalogues,
    }
    filled = ((title, items) for title, items in sections.items() if items)
    return [block for title, items in filled for block in (Heading(title, 2), Bullets(items))]


def _headline(report: CatalogueReport) -> str:
    versions = " → ".join(dict.fromkeys(filter(None, (report.old_version, report.new_version))))
    news = {
        "added": f"new since {report.since}, with the code {quote(report.code)}.",
        "removed": f"removed since {report.since}, with the code {quote(report.code)}.",
        "mended": f"the engine refused it in {report.since}, so there is nothing to compare with.",
        "changed": f"{summary(report.changes) or 'only the version changed'} since {report.since}.",
    }[report.status]
    if report.changes and report.old_version == report.new_version:
        news += " The version is still the same."
    return f"{report.name} {versions} ({report.path}): {news}"


def _effect(effect: ListEffect) -> str:
    old, new = effect.old_points, effect.new_points
    news = ["becomes illegal"] * effect.becomes_illegal + ["becomes legal"] * effect.becomes_legal
    if effect.is_priced and old is not None and old != new:
        news.append(f"goes from {old} to {new} points ({new - old:+})")
    staying = f" stays on {effect.stays_on}. If moved, it" if effect.stays_on else ""
    more = len(effect.reasons) - _MOST_REASONS
    reasons = effect.reasons[:_MOST_REASONS] + [f"And {more} more."] * (more > 0)
    title = f"{effect.name} ({effect.path})" if effect.name else effect.path
    return f"{title}{staying} {listing(news or ['is affected'])}: {' '.join(reasons)}"
