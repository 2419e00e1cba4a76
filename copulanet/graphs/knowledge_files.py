"""Reading prior knowledge from TOML, or from Tetrad's format."""

import re
import tomllib
from itertools import permutations, product
from os import PathLike

from copulanet.errors import InputError, check_name
from copulanet.graphs.knowledge import Knowledge
from copulanet.tables.cells import tidy
from copulanet.tables.text_file import TextFile

_KEYS = "required", "forbidden", "tiers"
_SECTIONS = "/knowledge", "addtemporal", "forbiddirect", "requiredirect"
_TIER = re.compile(r"(\d+)([*-]*)")
_WORD = re.compile(r'"([^"]*)"|(\S+)')


def read_knowledge(path: str | PathLike[str]) -> Knowledge:
    """Read a TOML file with `required`, `forbidden` and `tiers`, or a Tetrad knowledge file."""
    file = TextFile.at(path)
    if not (text := file.read()).strip():
        raise InputError(f"{file.path} is empty.")
    lines = text.split("\n")
    is_tetrad = any(line.strip().lower() in _SECTIONS for line in lines)
    try:
        return _from_tetrad(lines) if is_tetrad else _from_toml(text)
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{file.path}: {error}") from None


def _from_toml(text: str) -> Knowledge:
    entries = tomllib.loads(text)
    for key, rows in entries.items():
        check_name("key", key, _KEYS)
        if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
            raise InputError(f'{key} is a list of lists of names, as in {key} = [["a", "b"]].')
        entries[key] = [[tidy(str(name)) for name in row] for row in rows]
    return Knowledge(**entries)


def _from_tetrad(lines: list[str]) -> Knowledge:
    """A tier marked * has no arcs within it, and one marked - has arcs to the next tier only."""
    arcs: dict[str, list[tuple[str, ...]]] = {"forbiddirect": [], "requiredirect": []}
    tiers: dict[int, list[str]] = {}
    marks: dict[int, str] = {}
    section = ""
    for number, line in enumerate(lines, start=1):
        words = [tidy(quoted or bare) for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith(("//", "#")):
            continue
        if line.strip().lower() in _SECTIONS:
            section = words[0].lower()
        elif section == "addtemporal" and (tier := _TIER.fullmatch(words[0])):
            tiers.setdefault(int(tier[1]), []).extend(words[1:])
            marks[int(tier[1])] = marks.get(int(tier[1]), "") + tier[2]
        elif section in arcs and len(words) == 2:
            arcs[section].append(tuple(words))
        else:
            raise InputError(
                f'line {number}, "{line.strip()}", is not a section, a numbered tier or a pair of '
                "names. Put a name that has spaces in double quotes."
            )
    order, forbidden = sorted(tiers), arcs["forbiddirect"]
    for place, level in enumerate(order):
        if "*" in marks[level]:
            forbidden += permutations(tiers[level], 2)
        if "-" in marks[level]:
            beyond = [name for later in order[place + 2 :] for name in tiers[later]]
            forbidden += product(tiers[level], beyond)
    return Knowledge(arcs["requiredirect"], forbidden, [tiers[level] for level in order])
