"""Bump Catalogue Version, Show Changes and Mark as Published. They run git, so on a thread."""

from functools import partial
from typing import Any

from muster.diff.report import report_page
from muster.errors import NothingPublished, Refused
from muster.project.writing import Patch
from muster.versions.bump import bump_outcome, bump_patches, plan_bumps
from muster.versions.comparing import Compared, change_reports
from muster.versions.release import plan_release, publish
from muster.wording import render
from muster_lsp.features.writing import proposed
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json
from muster_lsp.workspace import Workspace


def register(server: MusterServer) -> None:
    server.waiting_feature("muster/bumpVersion", server.session.files_found)(bump_version)
    server.waiting_feature("muster/changes", server.session.files_found)(changes)
    server.waiting_feature("muster/release", server.session.files_found)(release)


async def bump_version(ls: MusterServer, params: Any) -> Json:
    patches, answer = await ls.on_thread(partial(_bump, getattr(params, "uri", None)))
    return answer | {"edit": proposed(ls, patches) if patches else None}


async def changes(ls: MusterServer, params: Any) -> Json:
    return await ls.on_thread(partial(_changes, getattr(params, "uri", None)))


async def release(ls: MusterServer, params: Any) -> Json:
    message = await ls.on_thread(partial(_release, getattr(params, "uri", None)))
    ls.session.watcher.look()
    return {"message": message}


def _bump(uri: str | None, workspace: Workspace) -> tuple[list[Patch], Json]:
    projects, named = _to_compare(workspace, uri)
    bumps = [bump for compared in projects for bump in plan_bumps(compared, named)]
    return bump_patches(bumps), {"message": bump_outcome(bumps)} | _offer_to_publish(projects)


def _changes(uri: str | None, workspace: Workspace) -> Json:
    projects, named = _to_compare(workspace, uri)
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


def _release(uri: str | None, workspace: Workspace) -> str:
    projects, named = _to_compare(workspace, uri)
    releases = []
    for compared in projects:
        checker = workspace.checker(workspace.projects[compared.linker.project.root])
        releases += plan_release(compared, checker.diagnose, named)
    return publish(releases)


def _offer_to_publish(projects: list[Compared]) -> Json:
    with_catalogues = (own for own in projects if own.linker.own_catalogues())
    return {"canPublish": any(compared.published.is_empty for compared in with_catalogues)}


def _to_compare(workspace: Workspace, uri: str | None) -> tuple[list[Compared], list[str]]:
    """Return every project whole, or else the catalogue of the request's file, and its path."""
    if not uri:
        return [
            Compared(
                workspace.linker(own), own.published(), [*filter(own.is_listed, own.sources())]
            )
            for own in workspace.projects.values()
            # A file that was opened from elsewhere doesn't bring its whole project along.
            if not workspace.folders or any(map(workspace.in_folders, own.saved))
        ], []
    context = workspace.required_context(uri)
    source, project = context.required_catalogue, workspace.projects.get(context.home.project.root)
    if project is None:
        raise Refused("The catalogue has never been saved, so there is nothing to compare with.")
    if source.path in project.baselines.copies:
        raise Refused("This is a published copy, which the others are compared with.")
    return [Compared(workspace.linker(project), project.published(), [source])], [source.path]
