"""Write reference.md from the command line and the docstrings: python -m docs.reference"""

import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path

from typer.main import get_command

import copulanet as cn
from copulanet.cli import app
from copulanet.cli.learner import Learner
from copulanet.cli.options import Reading
from copulanet.cli.reporting import Reporting
from copulanet.cli.running import Running
from copulanet.estimators.base import StructureLearner
from copulanet.interop import causal_learn, pgmpy
from copulanet.report.svg import to_svg

PAGE = Path(__file__).with_suffix(".md")

GROUPS = {
    "Learner": (Learner, "[Learning a graph](learning.md)"),
    "Reading": (Reading, "[Input tables](input.md)"),
    "Report": (Reporting, "[The report](report.md)"),
    "Running": (Running, "[Threads, workers and the cache](running.md)"),
}
IN_MODULES = (
    pgmpy.to_pgmpy,
    pgmpy.CopulaTest,
    pgmpy.CopulaScore,
    causal_learn.to_causal_learn,
    causal_learn.CopulaTest,
    to_svg,
)

OPENING = """\
<!-- Written by `python -m docs.reference`. Edit the help texts and docstrings, not this page. -->

# Command and API reference

`copulanet` and `python -m copulanet` are the same command. It takes `--version`, and `--help` after
any command. A mistake in the data or the options ends in one message and exit status 2. A help text
that starts with names, as in "pc:", applies only with that method or option."""

PYTHON = """\
## Python

These are in `copulanet`, imported as `cn`. `help(cn.NAME)` gives the whole docstring. The copulas'
methods are in [Copulas and information](information.md#copulas-as-objects)."""


def reference() -> str:
    commands = get_command(app).commands
    contents = ", ".join(f"[{name}](#{name})" for name in commands)
    contents += "; [shared options](#shared-options); [Python](#python)."
    parts = [OPENING, contents, "## Commands"]
    for command in commands.values():
        parts += _command(command)
    parts += _shared_options(commands.values())
    parts += _python()
    return "\n\n".join(parts) + "\n"


def _command(command) -> Iterator[str]:
    groups = {title: _members(command, group) for title, (group, _) in GROUPS.items()}
    shared = [parameter for members in groups.values() for parameter in members]
    own = [each for each in command.params if each not in shared and not each.hidden]
    needed = [re.sub(r", \S+", "", _spelling(each)) for each in own if each.required]  # One flag.
    yield f"### {command.name}"
    yield " ".join(["    copulanet", command.name, *needed, "[OPTIONS]"])
    yield command.help
    yield _options(own)
    if links := [
        f"[{title.lower()}](#{title.lower()}-options)" for title in groups if groups[title]
    ]:
        yield f"Shared options: {', '.join(links)}."


def _shared_options(commands) -> Iterator[str]:
    yield "## Shared options"
    for title, (group, page) in GROUPS.items():
        yield f"### {title} options"
        yield f"See {page}."
        yield _options(next(filter(None, (_members(command, group) for command in commands))))


def _members(command, group) -> list:
    """The command's parameters from a group of options, if it has the whole group."""
    names = {field.name for field in fields(group)}
    members = [each for each in command.params if each.name in names]
    return members if len(members) == len(names) else []


def _options(parameters) -> str:
    return _table("Option", ((_spelling(each), _meaning(each)) for each in parameters))


def _spelling(parameter) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar
    flags = ", ".join(sorted(parameter.opts, key=len))
    return flags if parameter.is_flag else f"{flags} {parameter.metavar}"


def _meaning(parameter) -> str:
    if parameter.default is None or parameter.default is False:
        return parameter.help
    return f"{parameter.help} [default: {parameter.default}]"


def _python() -> Iterator[str]:
    public = [(name, getattr(cn, name)) for name in cn.__all__]
    yield PYTHON
    for title, entries in {
        "Classes": [(name, each) for name, each in public if inspect.isclass(each)],
        "Methods of every learner": _methods(StructureLearner),
        "Methods of the fitted network": _methods(cn.CopulaBayesianNetwork),
        "Functions": [(name, each) for name, each in public if not inspect.isclass(each)],
        "In other modules": [(f"{each.__module__}.{each.__name__}", each) for each in IN_MODULES],
    }.items():
        yield f"### {title}"
        yield _table("Name", ((name + _signature(each), _summary(each)) for name, each in entries))


def _methods(estimator: type) -> list:
    """Its own, without those that scikit-learn attaches to it."""
    return [
        (name, each)
        for name, each in vars(estimator).items()
        if inspect.isfunction(each) and not name.startswith("_")
    ]


def _signature(thing) -> str:
    """Names and defaults. Annotations are long, and print differently in each Python."""
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return ""
    parameters = inspect.signature(thing).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(bare))


def _summary(thing) -> str:
    return " ".join(inspect.getdoc(thing).split("\n\n")[0].split())


def _table(heading: str, rows: Iterable[tuple[str, str]]) -> str:
    cells = [(heading, "Meaning"), ("---", "---"), *((f"`{code}`", text) for code, text in rows)]
    escaped = ([cell.replace("|", r"\|") for cell in row] for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
