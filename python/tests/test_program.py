"""The `gpulife` command that the wheel installs."""

import json
import os
import signal
import subprocess
import sysconfig
import time
from pathlib import Path

PROGRAM = Path(sysconfig.get_path("scripts"), "gpulife")


def run(*arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, env=os.environ | environment)


def test_it_gives_a_published_result_without_loading_numpy() -> None:
    outcome = run("run", "r-pentomino", "-g", "1103", "--json", PYTHONPROFILEIMPORTTIME="1")
    assert json.loads(outcome.stdout)["population"] == 116
    assert "gpulife_program" in outcome.stderr
    assert "numpy" not in outcome.stderr


def test_it_has_the_window_and_the_exit_statuses() -> None:
    no_display = run(DISPLAY="", WAYLAND_DISPLAY="")
    assert (no_display.returncode, "no display to open a window on" in no_display.stderr) == (1, True)
    assert run("run", "--no-such-option").returncode == 2


def test_a_file_name_need_not_be_unicode(tmp_path: Path) -> None:
    path = tmp_path / os.fsdecode(b"caf\xe9.rle")
    path.write_text("3o!")
    assert json.loads(run("run", path, "-g", "1", "--json").stdout)["bounds"]["height"] == 3


def test_ctrl_c_saves_the_run(tmp_path: Path) -> None:
    arguments = ["run", "gosper-gun", "-g", "2^50", "--engine", "cpu", "--csv", "rows.csv", "-o", "last.rle"]
    rows = tmp_path / "rows.csv"
    with subprocess.Popen([PROGRAM, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as program:
        while program.poll() is None and not (rows.exists() and rows.stat().st_size):
            time.sleep(0.01)
        program.send_signal(signal.SIGINT)
        _, errors = program.communicate()
    assert (program.returncode, "Traceback" in errors) == (128 + signal.SIGINT, False)
    assert json.loads(run("run", tmp_path / "last.rle", "-g", "0", "--json").stdout)["generation"] > 0
