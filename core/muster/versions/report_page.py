"""A change report for people: in a terminal, a pull request or release notes."""

from collections.abc import Sequence

from muster.versions.changes import Change, summary
from muster.versions.report import CatalogueReport, ListEffect
from muster.wording.markup import Bullets, Heading, Page, Table
from muster.wording.words import plural

_MOST_REASONS = 5


def difference(change: Change) -> int | None:
    if type(change.old) is int and type(change.new) is int:
        return change.new - change.old
    return None


def report_page(reports: Sequence[CatalogueReport]) -> Page:
    changed = [report for report in reports if report.status != "unchanged"]
    if not changed:
        since = reports[0].since
        return [f"No changes in {plural(len(reports), 'catalogue')} since {since}."]
    return [block for report in changed for block in _catalogue(report)]


def _catalogue(report: CatalogueReport) -> Page:
    versions = " → ".join(dict.fromkeys(filter(None, (report.old_version, report.new_version))))
    page: Page = [Heading(f"{report.code} {versions} ({report.path})", 2)]
    news = {
        "added": f"New since {report.since}.",
        "removed": f"Removed since {report.since}.",
        "mended": f"The engine refused it in {report.since}, so there is nothing to compare with.",
        "changed": f"Since {report.since}: {summary(report.changes) or 'only the version'}.",
    }
    page.append(news[report.status])
    if report.changes and report.old_version == report.new_version:
        page.append("The version is still the same.")
    if report.changes:
        header = ["What", "Change", "Old", "New", "Difference", "Saved lists"]
        page.append(Table(header, list(map(_row, report.changes))))
    if report.lists:
        page += [Heading("Lists affected", 3), Bullets(list(map(_effect, report.lists)))]
    return page


def _row(change: Change) -> list[object]:
    what = f"{change.subject} {change.code}" + (f" of {change.within}" if change.within else "")
    action: str = change.action
    if change.key not in (None, "name", "points"):
        action = f"{change.key} {'reordered' if action == 'reordered' else 'changed'}"
    step = difference(change)
    return [
        what,
        action,
        _shown(change, change.old),
        _shown(change, change.new),
        "" if step is None else f"{step:+}",
        "can break" * change.breaking,
    ]


def _shown(change: Change, value: object) -> str:
    if value is None:
        return "no limit" if change.key == "max" else ""
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _effect(effect: ListEffect) -> str:
    old, new = effect.old_points, effect.new_points
    news = ["becomes illegal"] * effect.becomes_illegal
    if old is not None and old != new:
        news.append(f"goes from {old} to {new} points ({new - old:+})")
    news = news or ["is affected"]
    more = len(effect.reasons) - _MOST_REASONS
    reasons = effect.reasons[:_MOST_REASONS] + [f"And {more} more."] * (more > 0)
    return f"{effect.path} {' and '.join(news)}: {' '.join(reasons)}"
