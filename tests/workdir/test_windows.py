"""What Windows lacks or refuses, acted out here. `make windows-check` runs Windows' own Python."""

import errno
import io
import mmap
import ntpath
import os
import shutil
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hintjax
from hintjax import files
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.errors import InputError
from hintjax.report.terminal import topics as terminal_topics
from hintjax.workdir import sources, storage
from tests.workdir.folders import change_json

FOLDERS = st.lists(st.sampled_from(["a", "b", "My é"]), max_size=4)


@pytest.fixture
def windows(monkeypatch):
    """There is no madvise and no hard link, and a file that is open cannot go or move, nor can its folder."""
    if not Path("/proc/self/fd").exists():
        pytest.skip("needs Linux's list of open files")

    def refusing(action):
        def call(*paths, **options):
            held = [Path(os.path.realpath(entry)) for entry in Path("/proc/self/fd").iterdir()]  # a map holds one too
            if any(file.is_relative_to(path) for file in held for path in paths if file.name != ".hintjax.lock"):
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[0]), None, str(paths[-1]))
            return action(*paths, **options)

        return call

    def no_link(*paths):
        raise OSError(errno.EINVAL, "Incorrect function")

    monkeypatch.setattr(files, "WINDOWS", True)
    monkeypatch.delattr(mmap, "MADV_DONTNEED")
    monkeypatch.setattr(os, "link", no_link)
    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


@pytest.fixture
def run(workdir, tmp_path, windows):
    return shutil.copytree(workdir, tmp_path / "run")


def test_a_model_that_is_open_can_be_edited_and_replaced(run, lstm_workdir):
    model = hintjax.load(run)
    assert main(["edit", f"--workdir={run}", "--rename=0=Soup"]) == 0
    assert "Soup" in [topic["name"] for topic in open_model(run).topics]
    storage.save(run, open_model(lstm_workdir), overwrite=True)
    assert not (run / "encoders").exists()
    model.save(run, overwrite=True)
    assert open_model(run).model.config.recipe == "pretrained"


def test_an_output_that_excel_has_open_is_named_and_kept(run, tmp_path, capsys):
    command = ["topics", f"--workdir={run}", f"--out={(out := tmp_path / 't.xlsx')}"]
    assert main(command) == 0
    with out.open("rb") as held:
        assert main(command) == 2
        assert held.read() == out.read_bytes()
    assert f"error: {out}: Access is denied. If it is open in Excel" in capsys.readouterr().err
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize("code_page", ["cp1252", "cp437"])
def test_any_script_is_printed_whole_to_a_pipe(tmp_path, monkeypatch, code_page):
    (table := tmp_path / "t.csv").write_text(
        "text,label\nŁódź is far from 北京.,好\nIt is near.,差\n", encoding="utf-8"
    )
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), code_page, write_through=True))
    assert main(["inspect", f"--data={table}"]) == 0
    assert "Łódź is far from 北京." in pipe.getvalue().decode()


@given(FOLDERS, FOLDERS, st.sampled_from(["C:\\", "D:\\", "\\\\server\\share\\"]))
def test_the_steps_lead_to_data_on_any_drive(start, end, drive):
    workdir, data = PureWindowsPath("C:\\", *start), PureWindowsPath(drive, *end, "t.csv")
    assert ntpath.normpath(workdir.joinpath(*sources._steps(workdir, data))) == str(data)
    workdir, data = PurePosixPath("/", *start), PurePosixPath("/", *end, "t.csv")
    assert "/".join(sources._steps(workdir, data)) == os.path.relpath(data, workdir)


@pytest.mark.parametrize("name", ["..\\mine", "C:\\mine", "C:mine", "\\mine", "/mine"])
def test_a_manifest_cannot_claim_a_file_by_a_path_of_windows(copy, name):
    change_json(copy / "hintjax.json", lambda manifest: manifest | {"results": {name: None}})
    with pytest.raises(InputError, match="outside the workdir"):
        open_model(copy)


def test_a_command_to_copy_has_nothing_that_cmd_or_powershell_would_act_on(monkeypatch):
    monkeypatch.setattr(terminal_topics, "WINDOWS", True)
    candidate = {"name": "fees", "documents": 16, "examples": [], "add": 'fees: "A" & “B” cost $5.'}
    text = terminal_topics.news_text({"without_topic": 0, "changes": [], "candidates": [candidate]}, "runs\\my run")
    assert text.endswith("""hintjax edit --workdir="runs\\my run" --add="fees: 'A' & 'B' cost ＄5.\"""")
