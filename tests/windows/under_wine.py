"""The packed Windows runtime under Wine. `make test-windows` runs this; plain pytest doesn't.

There is no Git for Windows here, so a folder stands for what was published.
"""

import json
import os
import subprocess
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from tests.conftest import Run
from tests.support import ROOT, client
from tests.support.client import Client, codes, edits_by_uri
from tests.support.repository import write
from tests.support.samples import ARMY_POINTS, army, edited, game, repriced

WINE = ROOT / "build/wine"
DRIVE = WINE / "prefix/drive_c"
PACKAGE = ROOT / "vscode-extension/muster-win32-x64.vsix"
GAME, LIST = "болото 沼.json", "списки/my é list.json"


def windows_path(path):
    return "C:\\" + "\\".join(path.relative_to(DRIVE).parts)


def uri(path):
    """Return the URI as VS Code writes it, with a small drive letter and an escaped colon."""
    return "file:///c%3A/" + quote(path.relative_to(DRIVE).as_posix())


def with_crlf(data):
    return json.dumps(data, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode()


@pytest.fixture(scope="module")
def runtime():
    # Wine's services start with the first program, and would hold its pipes open.
    subprocess.run([WINE / "wineserver", "--persistent"], check=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([WINE / "wine", "cmd", "/c", "exit"], cwd=DRIVE, check=True, **quiet)
    with tempfile.TemporaryDirectory(prefix="Zoë Иванова ", dir=DRIVE) as home:
        with zipfile.ZipFile(PACKAGE) as package:
            package.extractall(home)
        yield Path(home, "extension/win32-x64")
        subprocess.run([WINE / "wineserver", "--kill"], check=True)


@pytest.fixture
def folder(runtime):
    """A project on drive C, with Windows' line ends, and spaces and other scripts in its paths."""
    project = Path(tempfile.mkdtemp(dir=runtime.parents[1]), "Игра 戦 & co")
    write(project / GAME, with_crlf(game(name="Болото 沼")))
    write(project / LIST, with_crlf(army()))
    return project


@pytest.fixture
def run(runtime, folder):
    """Runs a program in the project, with PATH as in VS Code's terminal."""

    def run_program(*command):
        variables = {"WINEPATH": windows_path(runtime / "commands"), "PYTHONPATH": "."}
        done = subprocess.run(
            [WINE / "wine", *command],
            cwd=folder,
            env=os.environ | variables,
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        return Run(done.returncode, done.stdout, done.stderr)

    return run_program


@pytest.fixture
def muster(runtime, run):
    return lambda *arguments: run(windows_path(runtime / "commands/muster.exe"), *arguments)


def test_none_of_microsofts_libraries_is_packed(runtime):
    assert {file.name for file in runtime.rglob("*.dll")} == {
        *("python3.dll", "python313.dll"),
        *("ffi-8.dll", "libexpat.dll", "libmpdec-4.dll", "zlib.dll"),
    }


def test_each_rust_library_has_a_named_holder(runtime):
    [listing] = runtime.rglob("*.cyclonedx.json")
    libraries = json.loads(listing.read_bytes())["components"]
    notices = (runtime / "licences/python-calamine.txt").read_text("utf-8")
    unsigned = [each["name"] for each in libraries if not each.get("author")]
    assert [name for name in unsigned if f"\n{name}: " not in notices] == []


def test_the_compiled_suggestions_load_with_the_systems_libraries(runtime, run):
    done = run(windows_path(runtime / "python.exe"), "-I", "-c", "import rapidfuzz.fuzz_cpp")
    assert (done.status, done.err) == (0, "")


def test_cmd_finds_the_command_which_imports_nothing_from_the_project(run, folder):
    for module in "muster/__init__", "muster/__main__", "msgspec", "sitecustomize":
        write(folder / f"{module}.py", "open('ran', 'w')")
    done = run("cmd", "/c", "muster check")
    assert (done.status, done.err) == (0, "")
    assert "1 catalogue and 1 list" in done.out
    assert not (folder / "ran").exists()


def test_check_names_the_file_and_the_right_spelling(muster, folder):
    write(folder / LIST, edited(army(), '"scouts"', '"scuots"'))
    done = muster("check", "--format", "json", windows_path(folder))
    [(path, rules)] = done.rules.items()
    assert (done.status, path.replace("\\", "/"), rules) == (1, LIST, ["unknown-unit"])
    assert 'did you mean \\"scouts\\"' in done.out


def test_fix_keeps_the_line_ends(muster, folder):
    sound = (folder / GAME).read_bytes()
    write(folder / GAME, sound.replace(b'"points": 120', b'"points": 120,'))
    assert muster("check", "--fix").status == 0
    assert (folder / GAME).read_bytes() == sound
    assert sorted(os.listdir(folder)) == [GAME, "списки"]


def test_a_table_from_excel_is_applied(muster, folder):
    write(folder / "цены 1.csv", "name;points\r\nReed Scouts;55\r\n".encode("utf-8-sig"))
    done = muster("table", "apply", "цены 1.csv")
    assert done.status == 0, done.err
    assert (folder / GAME).read_bytes() == with_crlf(repriced(55, name="Болото 沼"))


@pytest.mark.parametrize("table", ["цены 1.csv", "цены 1.xlsx"])
def test_an_export_is_read_back(muster, folder, table):
    done = muster("table", "export", "--output", table)
    assert done.status == 0, done.err
    write(folder / GAME, with_crlf(repriced(55)))
    done = muster("check", "--table", table)
    assert "table-mismatch" in done.out, done.err


def test_a_table_starts_a_game_in_an_empty_folder(muster, folder):
    write(folder / "new.csv", "catalogue,name,categories,points\r\nFens,Reeve,hero,60\r\n")
    (folder / "новая игра").mkdir()
    done = muster("table", "apply", "new.csv", "новая игра", "--add")
    assert done.status == 0, done.err
    [unit] = json.loads((folder / "новая игра/fens.json").read_bytes())["units"]
    assert (unit["name"], unit["points"]) == ("Reeve", 60)


def test_a_file_that_another_program_holds_is_named_and_nothing_changes(runtime, run, folder):
    write(folder / "a.json", game(code="other"))
    write(folder / "prices.csv", "catalogue,name,points\n*,Reed Scouts,55\n")
    before = {file: file.read_bytes() for file in folder.glob("*.*")}
    holding = "import os, sys; held = open(sys.argv[1]); sys.exit(os.system(sys.argv[2]))"
    python = windows_path(runtime / "python.exe")
    done = run(python, "-I", "-c", holding, GAME, "muster table apply prices.csv")
    assert (done.status, GAME in done.err) == (2, True), done.err
    assert {file: file.read_bytes() for file in folder.glob("*.*")} == before


def test_a_path_in_other_letter_case_is_the_same_file(muster):
    done = muster("check", "--strict", ".", GAME.upper())
    assert (done.status, "1 catalogue and 1 list" in done.out) == (0, True), done.out


def test_bump_moves_the_list_and_diff_reports_the_price(muster, folder):
    published = windows_path(write(folder.parent / "издано 1" / GAME, game()).parent)
    write(folder / GAME, with_crlf(repriced(55)))
    done = muster("bump", "--base", published)
    assert done.status == 0, done.err
    assert (folder / GAME).read_bytes() == with_crlf(repriced(55, version="1.1"))
    assert (folder / LIST).read_bytes() == with_crlf(army(catalogue_version="1.1"))
    assert "50 → 55" in muster("diff", "--base", published).out


def test_show_writes_a_sheet(muster, folder):
    done = muster("show", LIST.replace("/", "\\"), "--format", "html", "--output", "лист 1.html")
    assert done.status == 0, done.err
    sheet = (folder / "лист 1.html").read_text("utf-8")
    assert "Болото 沼" in sheet
    assert str(ARMY_POINTS) in sheet


@pytest.fixture
def server_command(runtime, monkeypatch):
    monkeypatch.setattr(client, "PATIENCE", 300)
    monkeypatch.chdir(runtime)
    return [WINE / "wine", windows_path(runtime / "python.exe"), "-I", "-m", "muster_lsp"]


def test_the_server_writes_a_closed_file_and_puts_it_back(server_command, folder):
    before = (folder / GAME).read_bytes()
    table = write(folder / "цены 1.csv", "unit,points\nReed Scouts,55\n")
    capabilities = {"experimental": {"musterFileChanges": True}}
    with Client(None, capabilities, server_command, rootUri=uri(folder)) as server:
        changes = server.request("muster/applyTable", {"table": uri(table)})["edit"]["fileChanges"]
        for undo, wanted in (False, with_crlf(repriced(55, name="Болото 沼"))), (True, before):
            server.request("muster/write", {"changes": changes, "undo": undo, "save": True})
            assert (folder / GAME).read_bytes() == wanted


def test_the_server_takes_vs_codes_uris(server_command, folder):
    catalogue, army_list = uri(folder / GAME), uri(folder / LIST)
    text = (folder / GAME).read_bytes().decode()
    with Client(command=server_command, rootUri=uri(folder)) as server:

        def shown(file):
            """As in VS Code, where `c:` and `c%3A` are one drive, and the last word counts."""
            said = [each for each in server.publications if unquote(each["uri"]) == unquote(file)]
            return codes(said[-1]["diagnostics"]) if said else []

        assert server.open(catalogue, text) == []
        renaming = server.ask("rename", catalogue, text.index("scouts"), newName="rangers")
        assert set(map(unquote, edits_by_uri(renaming))) == {unquote(catalogue), unquote(army_list)}

        server.replace(catalogue, '"points": 50', '"points": 500')
        server.until(lambda: shown(army_list))
        faults = shown(army_list)
        assert codes(server.open(army_list, (folder / LIST).read_bytes().decode())) == faults
        assert server.ask("documentSymbol", army_list)
        assert shown(army_list) == faults

        server.close(army_list)
        write(folder / LIST, with_crlf(army(points_limit=1000)))
        changes = [{"uri": army_list, "type": 2}]
        server.notify("workspace/didChangeWatchedFiles", {"changes": changes})
        server.until(lambda: not shown(army_list))
