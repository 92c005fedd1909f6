import os
import shutil
import subprocess
import tempfile

import pytest

from sentience_tui import clipboard

TEXT = "git commit -m 'café'\n"


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """An empty PATH and no display, so that no real clipboard is touched."""
    found = {name: shutil.which(name) for name in ("cat", "tmux")}
    for variable, _ in clipboard.PROGRAMS:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    return found


def test_only_programs_with_somewhere_to_copy_to_are_run(programs, tmp_path, monkeypatch):
    for name in ("pbcopy", "wl-copy", "xclip"):
        (tmp_path / name).write_text(f'#!/bin/sh\n{programs["cat"]} > "$0.got"\n')
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("WAYLAND_DISPLAY", "made-up")
    clipboard.copy(TEXT)
    assert {path.stem: path.read_text("utf-8") for path in tmp_path.glob("*.got")} == {"pbcopy": TEXT, "wl-copy": TEXT}


def test_no_control_character_reaches_a_clipboard(programs, tmp_path):
    (tmp_path / "pbcopy").write_text(f'#!/bin/sh\n{programs["cat"]} > "$0.got"\n')
    (tmp_path / "pbcopy").chmod(0o700)
    clipboard.copy("ls\t\x1b[201~\rpwd\x9b\u202e\ud83d\r\n")
    assert (tmp_path / "pbcopy.got").read_bytes().decode() == "ls\t␛[201~␍pwd\ufffd\ufffd\ufffd\n"


def test_tmux_takes_the_text_with_its_default_settings(programs, tmp_path, monkeypatch):
    if not programs["tmux"]:
        pytest.skip("needs tmux")
    os.symlink(programs["tmux"], tmp_path / "tmux")
    with tempfile.TemporaryDirectory() as short:  # a socket's path has a low limit
        tmux = ["tmux", "-S", f"{short}/socket", "-f", os.devnull]
        subprocess.run([*tmux, "new", "-d", programs["cat"]], check=True)
        try:
            monkeypatch.setenv("TMUX", f"{short}/socket,0,0")
            clipboard.copy(TEXT)
            assert subprocess.check_output([*tmux, "save-buffer", "-"]).decode() == TEXT
        finally:
            subprocess.run([*tmux, "kill-server"])
