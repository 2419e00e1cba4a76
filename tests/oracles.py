"""Random graphs and tables, and slow but plain answers to hold the product against."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd

from copulanet.graphs.knowledge import Knowledge


def random_dags(count, max_nodes=6, seed=0):
    """DAGs on the nodes 0 to d - 1, from nearly empty to nearly complete."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        nodes, density = int(rng.integers(3, max_nodes + 1)), rng.uniform(0.2, 0.8)
        dag = nx.empty_graph(nodes, create_using=nx.DiGraph)
        pairs = combinations(rng.permutation(nodes).tolist(), 2)
        dag.add_edges_from(pair for pair in pairs if rng.random() < density)
        yield dag


def random_polytrees(count, max_nodes=10, seed=0):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        nodes = int(rng.integers(3, max_nodes + 1))
        tree = nx.from_prufer_sequence(rng.integers(nodes, size=nodes - 2).tolist())
        dag = nx.empty_graph(nodes, create_using=nx.DiGraph)
        dag.add_edges_from(edge[:: rng.choice([-1, 1])] for edge in tree.edges)
        yield dag


def true_knowledge(dag, rng):
    """Some required arcs, forbidden arcs and tiers, all of which `dag` obeys."""
    cut = rng.integers(len(dag))
    order = list(nx.topological_sort(dag))
    return Knowledge(
        required=[arc for arc in dag.edges if rng.random() < 0.15],
        forbidden=[a for a in permutations(dag, 2) if a not in dag.edges and rng.random() < 0.15],
        tiers=[[n for n in tier if rng.random() < 0.4] for tier in (order[:cut], order[cut:])],
    )


def obeys(graph, knowledge):
    """Whether every DAG that `graph` stands for does. An undirected edge counts both ways."""
    tier = {name: number for number, names in enumerate(knowledge.tiers) for name in names}
    return (
        all(graph.has_edge(a, b) and not graph.has_edge(b, a) for a, b in knowledge.required)
        and not any(graph.has_edge(*arc) for arc in knowledge.forbidden)
        and all(tier[a] <= tier[b] for a, b in graph.edges if a in tier and b in tier)
    )


def independences(dag):
    """Every (x, y, given) that the DAG d-separates."""
    return {
        (x, y, given)
        for x, y in combinations(sorted(dag), 2)
        for size in range(len(dag) - 1)
        for given in combinations(sorted(set(dag) - {x, y}), size)
        if nx.is_d_separator(dag, x, y, set(given))
    }


def colliders(dag):
    return {(frozenset((x, y)), middle) for x, middle, y in nx.dag.v_structures(dag)}


def equivalent_dags(dag):
    """Every DAG of the class, which reversals of covered arcs connect (Chickering 1995)."""
    seen, frontier = {frozenset(dag.edges)}, [frozenset(dag.edges)]
    while frontier:
        arcs = frontier.pop()
        member = nx.empty_graph(dag, create_using=nx.DiGraph)
        member.add_edges_from(arcs)
        yield member
        for a, b in arcs:
            other = arcs - {(a, b)} | {(b, a)}
            if {*member.pred[b]} == {a, *member.pred[a]} and other not in seen:
                seen.add(other)
                frontier.append(other)


def class_arcs(dag, knowledge=None):
    """The arcs of the CPDAG by its definition: those of any equivalent DAG that obeys."""
    members = [m for m in equivalent_dags(dag) if knowledge is None or obeys(m, knowledge)]
    return {arc for member in members for arc in member.edges}


def linear_correlation(dag, rng):
    """The exact correlations of a linear Gaussian network on the nodes 0 to d - 1."""
    weights = np.zeros((len(dag), len(dag)))
    for parent, child in dag.edges:
        weights[child, parent] = rng.uniform(0.5, 1.2) * rng.choice([-1, 1])
    mixing = np.linalg.inv(np.eye(len(dag)) - weights)
    mixing /= np.linalg.norm(mixing, axis=1, keepdims=True)
    return mixing @ mixing.T


def gaussian_information(correlation, x, y, *given):
    """I(x; y | given), from the partial correlation."""
    precision = np.linalg.inv(correlation[np.ix_([x, y, *given], [x, y, *given])])
    return -np.log1p(-(precision[0, 1] ** 2) / (precision[0, 0] * precision[1, 1])) / 2


# Each turns a standard normal column into one of a kind that real tables have.
COLUMN_KINDS = {
    "continuous": lambda z: z,
    "five levels": lambda z: np.digitize(z, [-0.84, -0.25, 0.25, 0.84]),
    "categorical": lambda z: np.array(list("caebd"))[COLUMN_KINDS["five levels"](z)],
    "90% zeros": lambda z: np.maximum(z - 1.28, 0),
}


def untidy_table(rows=600, seed=0, categories=True):
    """Dependent columns with ties, zeros, gaps and, unless they are left out, categories."""
    rng = np.random.default_rng(seed)
    a, b, *noise = rng.normal(size=(8, rows))
    c = (a + b + 0.6 * noise[0]) / 1.5
    d = 0.8 * c + 0.6 * noise[1]
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "rounded": d.round(1)})
    frame["levels"] = COLUMN_KINDS["five levels"](0.8 * a + 0.6 * noise[2])
    frame["zeros"] = np.maximum(d + 0.6 * noise[3], 0)
    frame["gappy"] = np.where(rng.random(rows) < 0.1, np.nan, b + noise[4])
    if categories:
        frame["group"] = COLUMN_KINDS["categorical"](0.8 * b + 0.6 * noise[5])
    return frame


def mixed_table(rows=800, seed=0):
    """Every kind of column that a model must keep, and those that are set aside."""
    rng = np.random.default_rng(seed)
    z, *noise = rng.normal(size=(7, rows))
    site = np.array(["north", "south", "east"])[np.digitize(z + noise[0] / 2, [-0.5, 0.5])]
    rain = np.maximum(np.abs(z) + noise[1] / 2 - 0.7, 0)
    grade = np.clip(np.round(5.5 + z + noise[2] / 2), 3, 8).astype(int)
    size = np.digitize(grade + noise[3], [5, 6.5])
    columns = {
        "name": [f"sample {i}" for i in range(rows)],
        "dose": np.exp(z),
        "site": site,
        "rain": rain,
        "count": rng.poisson(np.exp(3 + rain)),
        "grade": grade,
        "size": pd.Categorical.from_codes(size, ["small", "medium", "large"], ordered=True),
        "wet": rain + noise[4] / 4 > 0.3,
        "gappy": np.where(rng.random(rows) < 0.1, np.nan, z + noise[5]),
        "unit": "mg",
        "minus dose": 100 - 2 * np.exp(z),
        "site code": np.char.upper(site),
        "day": pd.date_range("2020-01-01", periods=rows),
    }
    return pd.DataFrame(columns)
