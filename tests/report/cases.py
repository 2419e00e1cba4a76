"""Names that must stay text, and reports on known graphs."""

import json
import re

import networkx as nx
import numpy as np
import pandas as pd

from copulanet import cpdag
from copulanet.report.page import Report

# Each name, and how it is shown.
AWKWARD = {
    name: name
    for name in [
        "</script><script>ran=1</script>",
        "<img src=x onerror=ran=1>",
        "<!-- ]]> &amp; {{ 7 * 7 }}",
        "\"double\" 'single' `back`",
        "C:\\new\\table\\",
        "$x_$ costs 5% {#",
        "温度",
        "טמפרטורה (C)",
        "درجة الحرارة",
        "__proto__",
    ]
} | {"nul\x00bell\x07": r"nul\x00bell\x07", "turn\u202eround": r"turn\u202eround"}


def report_on(dag: nx.DiGraph, frame: pd.DataFrame | None = None, **changes) -> Report:
    """As if the class of `dag` had been learned, with strengths that fall from 1."""
    pattern, rng = cpdag(dag), np.random.default_rng(0)
    edges = pd.DataFrame(list(dag.edges), columns=["source", "target"])
    edges["kind"] = ["undirected" if pattern.has_edge(b, a) else "directed" for a, b in dag.edges]
    edges["strength"] = 1 / np.arange(1, len(edges) + 1)
    edges["confidence"], edges["direction_confidence"] = rng.random((2, len(edges))).round(2)
    if frame is None:
        frame = pd.DataFrame(rng.random((60, len(dag))), columns=list(dag))
    fields = {"title": "data.csv", "causal": True, "notes": [], "options": {}, "command": ""}
    return Report(frame=frame, variables=list(dag), edges=edges, **fields | changes)


def awkward_report() -> Report:
    """With awkward text wherever a user's text goes."""
    names = list(AWKWARD)
    frame = pd.DataFrame(dict.fromkeys(names, names * 3))
    whole = " ".join(names)
    texts = {"title": whole, "command": whole, "notes": names, "options": {"drop": names}}
    return report_on(nx.path_graph(names, nx.DiGraph), frame, **texts)


def embedded(page: str) -> dict:
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
