"""Bump Catalogue Version, Show Changes and Mark as Published. They run git, so on a thread."""

from typing import Any

from muster.diff.report import report_page
from muster.errors import NothingPublished, Refused
from muster.versions.bump import bump_outcome, bump_patches, plan_bumps
from muster.versions.comparing import Compared, change_reports
from muster.versions.release import plan_release, publish
from muster.wording import render
from muster_lsp.connection import Json
from muster_lsp.editor import Editor
from muster_lsp.features.writing import proposed
from muster_lsp.workspace import Workspace


def bump_version(editor: Editor, params: Any) -> Json:
    projects, named = _to_compare(editor.workspace, params)
    bumps = [bump for compared in projects for bump in plan_bumps(compared, named)]
    edit = proposed(editor, bump_patches(bumps))
    return {"edit": edit, "message": bump_outcome(bumps)} | _offer_to_publish(projects)


def changes(editor: Editor, params: Any) -> Json:
    projects, named = _to_compare(editor.workspace, params)
    reports = []
    try:
        for compared in projects:
            reports += change_reports(compared, [] if named else [compared.linker.project.root])
    except NothingPublished as error:
        return {"message": str(error)} | _offer_to_publish(projects)
    if not reports:
        raise Refused("There is no saved catalogue in this workspace.")
    markdown = render(report_page(reports), markdown=True) + "\n"
    return {"markdown": markdown} | _offer_to_publish(projects)


def release(editor: Editor, params: Any) -> Json:
    projects, named = _to_compare(workspace := editor.workspace, params)
    releases = []
    for compared in projects:
        checker = workspace.checker(workspace.projects[compared.linker.project.root])
        releases += plan_release(compared, checker.diagnostics, named)
    return {"message": publish(releases)}


def _offer_to_publish(projects: list[Compared]) -> Json:
    with_catalogues = (own for own in projects if own.linker.own_catalogues())
    return {"canPublish": any(compared.published.is_empty for compared in with_catalogues)}


def _to_compare(workspace: Workspace, params: Any) -> tuple[list[Compared], list[str]]:
    """Return every project whole, or else the catalogue of the request's file, and its path."""
    if not getattr(params, "uri", None):
        return [
            Compared(
                workspace.linker(own), own.published(), [*filter(own.is_listed, own.sources())]
            )
            for own in workspace.projects.values()
            # A file that was opened from elsewhere doesn't bring its whole project along.
            if not workspace.folders or any(map(workspace.in_folders, own.saved))
        ], []
    context = workspace.required_context(params.uri)
    source, project = context.required_catalogue, workspace.projects.get(context.home.project.root)
    if project is None:
        raise Refused("The catalogue has never been saved, so there is nothing to compare with.")
    if source.path in project.baselines.copies:
        raise Refused("This is a published copy, which the others are compared with.")
    return [Compared(workspace.linker(project), project.published(), [source])], [source.path]
