"""Lay out Python, Muster and its libraries for one of VS Code's targets, on any machine.

Usage: runtime.py TARGET HOST_TARGET FOLDER
"""

import asyncio
import io
import os
import re
import shutil
import struct
import subprocess
import sys
import tomllib
import zipfile
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rattler import Channel, Client
from rattler.package_streaming import download_and_extract

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
DOWNLOADS = HERE.parent / "build/packages"
VERSION = "3.13"
OLDEST_MACOS = {"MACOSX_DEPLOYMENT_TARGET": "11.0"}


class Platform(NamedTuple):
    conda: str
    wheels: str


WINDOWS = Platform("win-64", "x86_64-pc-windows-msvc")
PLATFORMS = {
    "win32-x64": WINDOWS,
    "win32-arm64": WINDOWS,
    "darwin-arm64": Platform("osx-arm64", "aarch64-apple-darwin"),
    "darwin-x64": Platform("osx-64", "x86_64-apple-darwin"),
    "linux-x64": Platform("linux-64", "x86_64-manylinux_2_28"),
    "linux-arm64": Platform("linux-aarch64", "aarch64-manylinux_2_28"),
}

LEFT_OUT = shutil.ignore_patterns(
    # Modules whose libraries aren't packed.
    *("_bz2.*", "_curses*", "curses", "_dbm.*", "_hashlib.*", "_lzma.*", "readline.*"),
    *("_sqlite3.*", "sqlite3", "_ssl.*", "_tkinter.*", "tkinter", "_uuid.*", "_wmi.*"),
    # Python's own tools and tests.
    *("config-3*", "ensurepip", "idlelib", "pydoc_data", "site-packages", "turtle*", "venv"),
    *("test", "_test*", "_ctypes_test.*", "xx*", "_xx*", "__pycache__", "*.orig", "*.ico"),
)
# The names that Python asks for. Each is a link in its package, and a .vsix can't hold links.
LIBRARIES = ("lib/lib*.so.?", "lib/lib*[a-z].?.dylib")


def packages(platform: Platform) -> list[Path]:
    """Return the folders of the platform's pinned packages, Python's first.

    They are only unpacked. Installing would rewrite the binary, and break its macOS signature.
    """
    builds = tomllib.loads((HERE / "builds.toml").read_text("utf-8"))[platform.conda]
    folders = []
    for name, digest in builds.items():
        folder = DOWNLOADS / platform.conda / name
        if not folder.exists():
            url = f"{Channel('conda-forge').base_url}{platform.conda}/{name}.conda"
            draft = folder.with_name("draft")
            shutil.rmtree(draft, ignore_errors=True)
            asyncio.run(download_and_extract(Client(), url, draft, bytes.fromhex(digest)))
            draft.rename(folder)
        folders.append(folder)
    return folders


def copy(file: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, folder)


def strip(binary: Path) -> None:
    """Cut a Linux binary off after what gets loaded. `strip` only knows its own processor."""
    data = bytearray(binary.read_bytes())
    [table] = struct.unpack_from("<Q", data, 0x20)
    size, count = struct.unpack_from("<HH", data, 0x36)
    segments = (struct.unpack_from("<8xQ16xQ", data, table + row * size) for row in range(count))
    end = max(offset + length for offset, length in segments)
    # The table of sections lay beyond the cut.
    data[0x28:0x30], data[0x3C:0x40] = bytes(8), bytes(4)
    binary.write_bytes(data[:end])


def lay_out_python(platform: Platform, folder: Path) -> Path:
    """Copy Python with its licences into the folder, and return its standard library's place."""
    python, *libraries = packages(platform)
    for package in python, *libraries:
        shutil.copytree(package / "info/licenses", folder / "licences" / package.name)
    if platform is WINDOWS:
        shutil.copytree(python / "DLLs", folder / "DLLs", ignore=LEFT_OUT)
        dlls = [dll for library in libraries for dll in library.glob("Library/bin/*.dll")]
        for file in python / "python.exe", *python.glob("python*.dll"), *dlls:
            copy(file, folder)
        return shutil.copytree(python / "Lib", folder / "Lib", ignore=LEFT_OUT)

    (folder / "bin").mkdir()
    program = shutil.copy(python / f"bin/python{VERSION}", folder / "bin/python")
    standard = f"lib/python{VERSION}"
    shutil.copytree(python / standard, folder / standard, ignore=LEFT_OUT)
    for library in libraries:
        [file] = [file for pattern in LIBRARIES for file in library.glob(pattern)]
        copy(file, folder / "lib")
    if platform.conda.startswith("linux"):
        for binary in program, *folder.glob(f"{standard}/lib-dynload/*.so"):
            strip(Path(binary))
    return folder / standard


def install_muster(platform: Platform, site: Path) -> None:
    """Install the checkout and its pinned wheels. Their licences come along, in `*.dist-info`."""
    uv = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads"]
    with TemporaryDirectory() as wheels:
        subprocess.run([*uv, "build", "--wheel", "--out-dir", wheels, CHECKOUT], check=True)
        options = ["--target", str(site), "--only-binary", ":all:", "--link-mode", "copy"]
        options += ["--python-version", VERSION, "--python-platform", platform.wheels]
        install = partial(subprocess.run, env=os.environ | OLDEST_MACOS, check=True)
        install([*uv, "pip", "install", *options, "--require-hashes", "-r", HERE / "wheels.txt"])
        # With no index, this fails unless the pinned wheels are all that Muster asks for.
        install([*uv, "pip", "install", *options, "--no-index", *Path(wheels).glob("*.whl")])
    # These hold paths of the machine that packs.
    shutil.rmtree(site / "bin")
    for file in site.glob("*.dist-info/direct_url.json"):
        file.unlink()


def use_system_libraries(site: Path) -> None:
    """Take out the renamed copies of Microsoft's DLLs that wheels carry, and link to Windows'."""
    for dll in [*site.rglob("msvcp*.dll"), *site.rglob("vcruntime*.dll")]:
        dll.unlink()
        renamed = dll.name.encode()
        original = re.sub(rb"-\w+", b"", renamed).ljust(len(renamed), b"\0")
        for module in site.rglob("*.pyd"):
            module.write_bytes(module.read_bytes().replace(renamed, original))


def write_command(platform: Platform, folder: Path) -> None:
    """Write `muster` for the terminal. With -I, Python imports nothing from the user's folder."""
    commands = folder / "commands"
    commands.mkdir()
    if platform is not WINDOWS:
        script = commands / "muster"
        script.write_bytes(b'#!/bin/sh\nexec "${0%/*}/../bin/python" -I -m muster "$@"\n')
        script.chmod(0o755)
        return
    # The launcher that pip uses. A .cmd would mangle arguments, and PowerShell blocks a .ps1.
    distlib = distribution("distlib")
    launcher = Path(str(distlib.locate_file("distlib/t64.exe"))).read_bytes()
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.write(CHECKOUT / "core/muster/__main__.py", "__main__.py")
    shebang = b"#!<launcher_dir>\\..\\python.exe -I\n"
    (commands / "muster.exe").write_bytes(launcher + shebang + zipped.getvalue())
    [licence] = [file for file in distlib.files or () if file.name == "LICENSE.txt"]
    copy(Path(licence.locate()), folder / "licences/distlib")


def compile_bytecode(folder: Path, host: Platform) -> None:
    """Compile with the same version of Python. Unpacking changes times, so none is checked."""
    with TemporaryDirectory() as scratch:
        lay_out_python(host, Path(scratch))
        python = Path(scratch, "python.exe" if host is WINDOWS else "bin/python")
        options = ["-q", "-j0", "--invalidation-mode", "unchecked-hash", "-s", str(folder)]
        subprocess.run([python, "-I", "-m", "compileall", *options, folder], check=True)


def main(target: str, host: str, destination: str) -> None:
    platform, folder = PLATFORMS[target], Path(destination).resolve()
    site = lay_out_python(platform, folder) / "site-packages"
    install_muster(platform, site)
    shutil.copytree(HERE / "licences", folder / "licences", dirs_exist_ok=True)
    use_system_libraries(site)
    write_command(platform, folder)
    compile_bytecode(folder, PLATFORMS[host])


if __name__ == "__main__":
    main(*sys.argv[1:])
