"""report.html: a result as one page that needs nothing else."""

from base64 import b64encode
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files

import pandas as pd

from copulanet import __version__
from copulanet.graphs.formats.edges import graph_of_table
from copulanet.report.drawing import draw
from copulanet.report.sample import as_json, sample_rows
from copulanet.report.svg import paint
from copulanet.report.templates import TEMPLATES
from copulanet.report.text import legible
from copulanet.tables.remarks import truth_words

MOST_EDGES = 5000
MOST_ISOLATED = 200

_SCRIPTS = "dom", "view", "plots", "graph", "landmarks", "panel", "table", "search", "main"
_STYLES = "page", "graph"


@dataclass(frozen=True, eq=False)
class Report:
    """What a page tells. `edges` are those of edges.csv, strongest first, from the table `frame`.

    Those of a network, which is not `causal`, have a `weight` in place of a `strength`.
    """

    title: str
    causal: bool
    frame: pd.DataFrame
    variables: Sequence[Hashable]
    edges: pd.DataFrame
    notes: Sequence[str]
    options: Mapping[str, object]
    command: str
    target: Hashable | None = None


def to_html(report: Report, most_rows: int) -> str:
    """The page, with at most `most_rows` of the table's rows in it."""
    edges = report.edges.head(MOST_EDGES).rename(columns={"weight": "strength"})
    linked = {*edges["source"], *edges["target"]}
    drawn = report.variables
    if len(drawn) - len(linked) > MOST_ISOLATED:
        drawn = [name for name in drawn if name in linked or name == report.target]
    drawing = draw(graph_of_table(edges, drawn))
    sample = sample_rows(len(report.frame), len(linked), most_rows)
    shown = {name: report.frame[name].take(sample) for name in linked}
    words = truth_words(report.frame)
    shown |= {name: shown[name].astype(float).map(words[name]) for name in linked & words.keys()}
    columns = {name: as_json(column) for name, column in shown.items() if len(sample)}
    data = _data(report, edges, [box.name for box in drawing.boxes], columns)
    script, style = _joined(_SCRIPTS, "js"), _joined(_STYLES, "css")
    return TEMPLATES.get_template("report.html").render(
        report=report,
        data=data,
        svg=paint(drawing),
        loose=any(line.loose for line in drawing.lines),
        undirected=int((report.edges["kind"] == "undirected").sum()),
        has_confidence="confidence" in edges,
        sampled=len(sample),
        settings=_settings(report.options),
        version=__version__,
        script=script,
        style=style,
        policy=f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "base-uri 'none'; form-action 'none'",
    )


def _data(
    report: Report, edges: pd.DataFrame, drawn: list[Hashable], columns: Mapping[Hashable, object]
) -> dict[str, object]:
    """What the page's script needs. It knows a variable by its place among those `drawn`."""
    place = {name: j for j, name in enumerate(drawn)}
    return {
        "causal": report.causal,
        "complete": len(edges) == len(report.edges),
        "rows": len(report.frame),
        "names": [legible(name) for name in drawn],
        "undrawn": [legible(name) for name in report.variables if name not in place],
        "columns": [columns.get(name) for name in drawn],
        "edges": [
            row | {"source": place[row["source"]], "target": place[row["target"]]}
            for row in edges.to_dict("records")
        ],
        "target": None if report.target is None else place[report.target],
    }


def _settings(options: Mapping[str, object]) -> dict[str, str]:
    """The options that have a value."""
    lists = {name: v if isinstance(v, list | tuple) else [v] for name, v in options.items()}
    return {
        name.replace("_", " "): ", ".join(map(str, values))
        for name, values in lists.items()
        if any(value is not None and value is not False for value in values)
    }


def _joined(assets: Sequence[str], kind: str) -> str:
    folder = files(__package__) / "assets"
    return "\n".join((folder / f"{name}.{kind}").read_text("utf-8") for name in assets)


def _hash(source: str) -> str:
    """By which the page's policy lets this script or style run, and no other."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
