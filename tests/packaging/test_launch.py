"""The launcher on a pretended machine: nothing is run or installed."""

import importlib.util
from pathlib import Path
from types import SimpleNamespace

import pytest

from marchland.cli.main import COMMANDS

LAUNCHER = Path(__file__).resolve().parents[2] / "packaging" / "launch.py"


class Machine:
    def __init__(self, folder):
        self.programs, self.missing, self.failing, self.commands = {"apt-get"}, set(), set(), []
        self.user = 1000
        spec = importlib.util.spec_from_file_location("launch", LAUNCHER)
        self.launch = launch = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(launch)
        launch.ROOT, launch.ENVIRONMENT, launch.PYTHON = folder, folder / "env", folder / "env" / "python"
        (folder / "pyproject.toml").write_text("")
        launch.subprocess = SimpleNamespace(run=self.run, call=lambda line, **_: self.run(line).returncode)
        launch.shutil = SimpleNamespace(which=lambda program: program in self.programs)
        launch.os = SimpleNamespace(**{**vars(launch.os), "geteuid": lambda: self.user})
        launch.sys = SimpleNamespace(**{**vars(launch.sys), "platform": "linux"})
        launch.loads = lambda library: library not in self.missing

    def run(self, words, **_):
        line = " ".join(words)
        self.commands.append(line)
        failed = any(part in line for part in self.failing)
        if "-m venv" in line and not failed:
            self.launch.ENVIRONMENT.mkdir(exist_ok=True)
            self.launch.PYTHON.touch()
        return SimpleNamespace(returncode=int(failed))

    def ran(self, part):
        return [line for line in self.commands if part in line]

    def refusal(self, *words):
        with pytest.raises(SystemExit) as raised:
            self.launch.main(list(words))
        assert not self.ran("-m marchland")
        return raised.value.code


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(("user", "start"), [(0, "env "), (1000, "sudo -n env ")])
def test_missing_libraries_are_installed_where_no_password_is_needed(machine, user, start):
    machine.user, machine.missing, machine.failing = user, {"libEGL.so.1"}, {"apt-get update"}
    machine.programs.add("sudo")
    assert machine.launch.main([]) == 0
    (install,) = machine.ran("apt-get install")
    assert install.startswith(start)
    assert install.endswith("-y libegl1")
    assert machine.commands[-1].endswith("-m marchland")


@pytest.mark.parametrize(
    ("programs", "command"),
    [
        ({"apt-get"}, "sudo apt-get update && sudo apt-get install -y libegl1 libxcb-cursor0\n"),
        ({"dnf", "sudo"}, "sudo dnf install -y mesa-libEGL xcb-util-cursor\n"),
        ({"pacman"}, "sudo pacman -S --needed --noconfirm libglvnd xcb-util-cursor\n"),
        (set(), "libEGL.so.1 libxcb-cursor.so.0"),
    ],
)
def test_otherwise_the_exact_command_is_printed(machine, programs, command):
    machine.programs, machine.failing = programs, {"sudo -n true"}
    machine.missing = {"libEGL.so.1", "libxcb-cursor.so.0"}
    assert command in machine.refusal()
    assert set(machine.commands) <= {"sudo -n true"}


def test_a_failed_install_prints_the_command(machine):
    machine.user, machine.missing, machine.failing = 0, {"libEGL.so.1"}, {"apt-get install"}
    assert "  apt-get update && apt-get install -y libegl1" in machine.refusal()


@pytest.mark.parametrize(
    ("platform", "word", "library"),
    [
        ("linux", "borders", "libEGL.so.1"),
        ("linux", "test", "libxcb-cursor.so.0"),
        ("darwin", "a.sav", "libEGL.so.1"),
    ],
)
def test_only_what_the_command_needs_is_asked_for(machine, platform, word, library):
    machine.launch.sys.platform, machine.missing = platform, {library}
    assert machine.launch.main([word]) == 0
    assert not machine.ran("apt-get")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_asks_for_what_only_a_window_needs(machine, command):
    machine.missing = set(machine.launch.WINDOW_LIBRARIES)
    assert machine.launch.main([command]) == 0
    assert not machine.ran("apt-get")


def test_packages_are_installed_again_only_when_the_requirements_change(machine):
    for _ in range(2):
        machine.launch.main(["info"])
    assert len(machine.ran("pip install")) == 1
    (machine.launch.ROOT / "pyproject.toml").write_text("changed")
    machine.launch.main(["info"])
    assert len(machine.ran("pip install")) == 2


def test_a_failed_pip_is_tried_again_next_time(machine):
    machine.failing = {"pip install"}
    assert "Could not install" in machine.refusal("info")
    machine.failing = set()
    assert machine.launch.main(["info"]) == 0
    assert len(machine.ran("pip install")) == 2


def test_a_python_without_venv_names_its_package(machine):
    machine.failing = {"-m venv"}
    assert "-venv\n" in machine.refusal("info")


def test_the_tests_get_their_packages_and_arguments_and_give_their_status(machine):
    machine.failing = {"-m pytest"}
    assert machine.launch.main(["test", "-k", "grid"]) == 1
    assert machine.ran("pip install")[0].endswith("[test]")
    assert machine.commands[-1].endswith("-m pytest -k grid")
