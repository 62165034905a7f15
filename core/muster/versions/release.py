"""Publishing without git: copying each catalogue to the `base` folder."""

import os
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from muster.errors import Refused
from muster.project.config import load_config
from muster.project.linking import without_archived
from muster.project.paths import is_within, shown
from muster.project.source import Source, loaded_catalogue
from muster.project.writing import Patch, write_patches
from muster.rules.diagnostics import Diagnostic
from muster.versions.comparing import Compared
from muster.wording import plural, printable, quote


class Release(NamedTuple):
    """What publishing does about one file."""

    line: str
    patch: Patch | None = None
    is_refused: bool = False


class NotFit(Refused):
    """Some catalogues must be mended before any is published."""


def plan_release(
    compared: Compared, diagnose: Callable[[Source], list[Diagnostic]], named: Container[str] = ()
) -> list[Release]:
    """An archived catalogue is passed over, unless it is `named`."""
    published, project = compared.published, compared.linker.project
    sources = compared.own_catalogues()
    folder = published.folder_for_copies() if sources else ""
    found = [(compared.linker, source) for source in sources if not is_within(source.path, folder)]
    copies: dict[str, bytes] = {}
    releases = []
    for _, source in without_archived(found, named)[0]:
        _, code, version = source.identity
        name, data = shown(source.path), Source(source.path).saved_bytes
        path = os.path.join(folder, f"{code}-{version}.json")
        catalogue, baseline = source.loaded_catalogue, published.baseline_of(source)
        reasons = [fault.message for fault in diagnose(source) if fault.severity == "error"]
        copy = Source(path).saved_bytes if os.path.lexists(path) else copies.get(path)
        if catalogue and baseline and baseline.contradicted_by(catalogue):
            reasons.append(f"It has changed, but is still version {quote(version)}; bump it first.")
        if catalogue is None or catalogue != loaded_catalogue(data):
            reasons.append("It has unsaved changes; save it first.")
        if copy is not None and catalogue != loaded_catalogue(copy):
            reasons.append(f"{shown(path)} already holds something else.")
        if reasons:
            releases.append(Release(f"{name}: {reasons[0]}", is_refused=True))
        elif copy or (published.copies and baseline and version in baseline.versions):
            releases.append(Release(f"{name}: {version} is published already."))
        else:
            copies[path], patch = data, Patch.new_file(path, data.decode())
            releases.append(Release(f"{name}: {version} is copied to {shown(path)}.", patch))
        source.release()
    # Read afresh, since an editor goes on with the defaults while muster.toml is broken.
    if releases and load_config(project.root).base is None:
        setting = f'base = "{os.path.basename(folder)}"'
        patch = Patch.first_line(project.config_path, setting)
        releases.append(Release(f"{shown(patch.path)} now has {setting}.", patch))
    return releases


def publish(releases: Sequence[Release]) -> str:
    """Write all the copies or none, and say what was done. Raises `NotFit`."""
    if not releases:
        raise Refused("Found no catalogue to publish.")
    if refusals := [printable(release.line) for release in releases if release.is_refused]:
        raise NotFit("\n".join(["Nothing was published.", *refusals]))
    patches = [release.patch for release in releases if release.patch]
    write_patches(patches)
    count = sum(patch.path.endswith(".json") for patch in patches)
    total = f"Published {plural(count, 'catalogue')}." if count else "Nothing new to publish."
    return "\n".join([total, *(printable(release.line) for release in releases)])
