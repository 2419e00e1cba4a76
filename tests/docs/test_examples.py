"""Every example in the manual works. A page's blocks run in order, in one folder and namespace."""

import os
import re
import runpy
import shlex
import sys
import tomllib
from importlib.util import find_spec

import pytest
from typer.main import get_command

import copulanet as cn
from copulanet.cli import app
from tests.docs.pages import PAGES, ROOT, blocks
from tests.docs.stand_ins import write_stand_ins

SLOW = {"docs/ecosystem.md"}  # Its searches are other libraries', on 37 variables.
AFTER_A_RUN = {"docs/ecosystem.md", "docs/running.md"}  # They start from the folder `out`.
NEEDS_A_CLUSTER = {"--cluster", "--scheduler"}


def pages_with(*languages):
    return [page for page in PAGES if any(each.language in languages for each in blocks(page))]


def commands(block):
    """The words of each line of shell, less any variables that are set before it."""
    for line in block.code.replace("\\\n", " ").splitlines():
        if words := shlex.split(re.sub(r"^(\w+=\S* )+", "", line), comments=True):
            yield words


def python(page, block):
    """Padded, so that a traceback points into the page."""
    return compile("\n" * block.line + block.code, ROOT / page, "exec")


def without_numbers(text):
    return {" ".join(re.sub(r"\d+(\.\d+)?", "0", line).split()) for line in text.splitlines()}


@pytest.fixture
def shell(command, capsys, monkeypatch, tmp_path):
    """Run a line of shell in this process, if it can run here, and give what it printed."""
    write_stand_ins(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    def run(words):
        match words:
            case ["copulanet", *arguments] if NEEDS_A_CLUSTER.isdisjoint(arguments):
                status, output, errors = command(*arguments)
                assert status == 0, f"{shlex.join(words)}\n{errors}"
                return output
            case ["python", script, *arguments] if script.endswith(".py"):
                monkeypatch.setattr(sys, "argv", [script, *arguments])
                runpy.run_path(script, run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.filterwarnings("ignore::copulanet.errors.AnswerWarning")
@pytest.mark.parametrize("page", pages_with("sh", "python"))
def test_the_examples_run_and_print_what_the_page_quotes(page, shell, capsys):
    if page in SLOW and not os.environ.get("COPULANET_TEST_ALL"):
        pytest.skip("make test-all runs this page")
    if page in AFTER_A_RUN:
        shell(["copulanet", "learn", "data.csv", "-o", "out"])
    namespace, printed = {"__name__": "__main__"}, ""
    for block in blocks(page):
        if block.language == "sh":
            printed = "".join(map(shell, commands(block)))
        # DoWhy needs an environment of its own, in which tests/interop/systems runs these calls.
        elif block.language == "python" and "from dowhy" not in block.code:
            exec(python(page, block), namespace)
            printed = capsys.readouterr().out
        elif block.language == "text":
            assert without_numbers(block.code) <= without_numbers(printed), printed


@pytest.mark.parametrize("page", pages_with("sh", "python", "toml"))
def test_examples_are_well_formed_even_if_they_cannot_run_here(page, tmp_path):
    for block in blocks(page):
        if block.language == "sh":
            for words in commands(block):
                check(words)
        elif block.language == "python":
            python(page, block)
            assert set(re.findall(r"\bcn\.(\w+)", block.code)) <= set(cn.__all__)
        elif block.language == "toml":
            (tmp_path / "knowledge.toml").write_text(block.code)
            cn.read_knowledge(tmp_path / "knowledge.toml")
        else:
            assert block.language in ("text", "mermaid"), "No test knows this language."


def check(words):
    match words:
        case ["copulanet", name, *arguments]:
            get_command(app).commands[name].make_context(name, arguments)
        case ["sbatch", _, script, *arguments]:
            assert (ROOT / script).is_file()
            check(["copulanet", *arguments])
        case ["qsub", "-v", variable, script]:
            assert (ROOT / script).is_file()
            check(["copulanet", *shlex.split(variable.removeprefix("ARGUMENTS="))])
        case ["python", "-m", module, *_]:
            assert find_spec(module), module
        case ["python", script, *_]:
            assert (ROOT / script).is_file()
        case ["pip", "install", *_, requirement]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))[
                "project"
            ]
            extras = re.findall(r"[\w-]+", requirement.partition("[")[2])
            assert set(extras) <= project["optional-dependencies"].keys()
        case ["make", target]:
            assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        case _:
            assert words[0] in ("docker", "cp"), f"No test knows the command {shlex.join(words)}."
