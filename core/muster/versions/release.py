"""Publishing without git: copying each catalogue to the `base` folder."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple, Protocol

from muster.errors import Refused
from muster.project.linking import without_archived
from muster.project.paths import is_within, shown
from muster.project.project import Project
from muster.project.source import Source, loaded_catalogue
from muster.project.writing import Patch, write_patches
from muster.rules.diagnostics import Diagnostic
from muster.versions.comparing import Compared
from muster.wording import plural, quote


class _Report(Protocol):
    @property
    def diagnostics(self) -> list[Diagnostic]: ...


class Release(NamedTuple):
    """What publishing does to one catalogue."""

    line: str
    patches: Sequence[Patch] = ()
    is_refused: bool = False


class NotFit(Refused):
    """Some catalogues must be mended before any is published."""


def plan_release(
    compared: Compared, diagnose: Callable[[Source], _Report], named: Container[str] = ()
) -> list[Release]:
    """Plan the copies. An archived catalogue is passed over, unless it is among the `named`."""
    published, project = compared.published, compared.linker.project
    sources = compared.own_catalogues()
    if not sources:
        return []
    folder = published.folder_for_copies()
    found = [(compared.linker, one) for one in sources if not is_within(one.path, folder)]
    copies: dict[str, bytes] = {}
    releases = []
    for _, source in without_archived(found, named)[0]:
        _, code, version = source.identity
        name, data = shown(source.path), Source(source.path).saved_bytes
        path = os.path.join(folder, f"{code}-{version}.json")
        catalogue, baseline = source.loaded_catalogue, published.baseline_of(source)
        errors = [fault for fault in diagnose(source).diagnostics if fault.severity == "error"]
        is_taken = path in copies or os.path.lexists(path)
        if catalogue and baseline and baseline.contradicted_by(catalogue):
            reason = f"It has changed, but its version is still {quote(version)}; bump it first."
        elif errors or not source.loads:
            reason = errors[0].message if errors else "The engine refuses it."
        elif catalogue != loaded_catalogue(data):
            reason = "It has unsaved changes; save it first."
        elif is_taken and catalogue != loaded_catalogue(copies.get(path) or _read(path)):
            reason = f"{shown(path)} already holds something else."
        else:
            reason = ""
        if reason:
            releases.append(Release(f"{name}: {reason}", is_refused=True))
        elif is_taken or (baseline and version in baseline.versions and published.copies):
            releases.append(Release(f"{name}: {version} is published already."))
        else:
            copies[path] = data
            patch = Patch.new_file(path, data.decode())
            releases.append(Release(f"{name}: {version} is copied to {shown(path)}.", [patch]))
        source.release()
    if releases and project.config.base is None:
        releases += _setting_base(project, os.path.basename(folder))
    return releases


def _read(path: str) -> bytes:
    return Source(path).saved_bytes


def _setting_base(project: Project, folder: str) -> Iterator[Release]:
    setting = f'base = "{folder}"'
    patch = Patch.first_line(project.config_path, setting)
    yield Release(f"{shown(project.config_path)} now has {setting}.", [patch])


def publish(releases: Sequence[Release]) -> str:
    """Write all the copies or none, and say what was done. Raises `NotFit`."""
    if not releases:
        raise Refused("Found no catalogue to publish.")
    if refusals := [release.line for release in releases if release.is_refused]:
        raise NotFit("\n".join(["Nothing was published.", *refusals]))
    patches = [patch for release in releases for patch in release.patches]
    write_patches(patches)
    count = sum(patch.path.endswith(".json") for patch in patches)
    total = f"Published {plural(count, 'catalogue')}." if count else "Nothing new to publish."
    return "\n".join([total, *(release.line for release in releases)])
