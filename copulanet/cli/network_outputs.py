"""What `network` writes, and what it shows afterwards."""

from pathlib import Path

from rich.cells import cell_len, set_cell_size

from copulanet import __version__
from copulanet.cli.display import closing
from copulanet.cli.outputs import write_results
from copulanet.pipeline.network.inference import Network

MOST_EDGES = 20
MOST_NOTES = 12
LONGEST_NOTE = 400


def write_outputs(
    network: Network, options: dict[str, object], page: str | None, folder: Path
) -> list[Path]:
    facts = {
        name: value for name, value in vars(network).items() if name not in ("ranking", "edges")
    }
    record = {"version": __version__, "options": options, **facts}
    return write_results(
        {"ranking.csv": network.ranking, "edges.csv": network.edges}, record, page, folder
    )


def summary(network: Network, written: list[Path]) -> str:
    chosen = ", ".join(f"{name} {value:.3g}" for name, value in network.chosen.items())
    notes = [f"Note: {shortened(note)}" for note in network.notes[:MOST_NOTES]]
    if more := len(network.notes) - len(notes):
        notes.append(f"Further notes in run.json: {more:,}.")
    paragraphs = [
        f"Variables: {len(network.variables):,}, of which {network.regulators:,} may be sources. "
        f"Rows: {network.rows:,}.\n"
        f"Links ranked: {len(network.ranking):,}. Edges: {len(network.edges):,} ({chosen}).",
        _edge_list(network),
        "\n".join(notes),
        closing(network.seconds, network.computed, network.cached, written),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _edge_list(network: Network) -> str:
    edges = network.edges.head(MOST_EDGES)
    pairs = [f"{a} -- {b}" for a, b in zip(edges["source"], edges["target"], strict=True)]
    width = max(map(cell_len, pairs), default=0)
    lines = [
        f"  {set_cell_size(pair, width)}  {weight:.3f}"
        for pair, weight in zip(pairs, edges["weight"], strict=True)
    ]
    if weaker := len(network.edges) - len(edges):
        lines.append(f"  and {weaker:,} more, in edges.csv")
    return "\n".join(lines)


def shortened(note: str) -> str:
    """A note may name thousands of genes, and give its reason after them."""
    half = LONGEST_NOTE // 2
    return note if len(note) <= LONGEST_NOTE else f"{note[:half]} [see run.json] {note[-half:]}"
