"""Cutting a graph into pieces that can be read, and arranging those on a sheet.

In one set of layers, a thousand nodes make a ribbon thirty times as long as it is wide, with
neighbours many screens apart, and the layout's time grows faster than the graph.
"""

from collections.abc import Iterator, Sequence
from math import inf, sqrt

import networkx as nx

LARGEST_PIECE = 120
ASPECT = 1.5
GAP = 28


def cut(skeleton: nx.Graph) -> Iterator[list[int]]:
    """The connected components, with each that is too large cut into its communities."""
    for component in nx.connected_components(skeleton):
        if len(component) <= LARGEST_PIECE:
            yield sorted(component)
            continue
        for community in nx.community.louvain_communities(_part(skeleton, component), seed=0):
            nodes = outward(_part(skeleton, community))
            for start in range(0, len(nodes), LARGEST_PIECE):
                rest = _part(skeleton, set(nodes[start : start + LARGEST_PIECE]))
                yield from map(sorted, nx.connected_components(rest))


def outward(skeleton: nx.Graph) -> list[int]:
    """The nodes of each component, breadth first from the one with the most edges."""
    order: dict[int, None] = {}
    for hub in sorted(skeleton, key=skeleton.degree, reverse=True):
        if hub not in order:
            order |= dict.fromkeys(nx.single_source_shortest_path_length(skeleton, hub))
    return list(order)


def pack(sizes: Sequence[complex], loners: Sequence[complex]) -> tuple[list[complex], complex]:
    """Arrange rectangles on a sheet shaped like a screen, with the `loners` below the rest.

    Gives the corner of each, in that order, and the size of the sheet.
    """
    margin = complex(GAP, GAP)
    bands = [[size + margin for size in band] for band in (sizes, loners)]
    area = sum(size.real * size.imag for band in bands for size in band)
    widest = max((size.real for band in bands for size in band), default=0)

    def sheet(width: float) -> tuple[list[complex], complex]:
        (upper, above), (lower, below) = (_shelve(band, width) for band in bands)
        corners = [*upper, *(corner + 1j * above.imag for corner in lower)]
        size = complex(max(above.real, below.real), above.imag + below.imag)
        return [corner + margin for corner in corners], size + margin

    widths = [max(widest, stretch * sqrt(ASPECT * area)) for stretch in (1, 1.1, 1.25, 1.5)]
    return min(map(sheet, widths), key=lambda each: max(each[1].real, ASPECT * each[1].imag))


def _shelve(sizes: list[complex], width: float) -> tuple[list[complex], complex]:
    """Tallest first, each takes the first space that fits, leaving one beside and one below."""
    corners, right = [0j] * len(sizes), 0.0
    free = [(0j, complex(width, inf))]
    narrowest = min((size.real for size in sizes), default=0)
    lowest = min((size.imag for size in sizes), default=0)
    for k in sorted(range(len(sizes)), key=lambda k: -sizes[k].imag):
        size = sizes[k]
        place = next(i for i, (_, room) in enumerate(free) if _fits(size, room))
        corner, room = free[place]
        beside = corner + size.real, complex(room.real - size.real, size.imag)
        below = corner + complex(0, size.imag), complex(room.real, room.imag - size.imag)
        free[place : place + 1] = [
            each for each in (beside, below) if _fits(complex(narrowest, lowest), each[1])
        ]
        corners[k], right = corner, max(right, corner.real + size.real)
    return corners, complex(right, free[-1][0].imag)


def _fits(size: complex, room: complex) -> bool:
    return size.real <= room.real and size.imag <= room.imag


def _part(skeleton: nx.Graph, nodes: set[int]) -> nx.Graph:
    """A subgraph in a fixed order, which a view does not promise."""
    part = nx.empty_graph(sorted(nodes))
    part.add_edges_from((a, b) for a in part for b in skeleton[a] if b in nodes)
    return part
