"""What was learned in reading a frame, kept in its `attrs`, which outlive slicing.

pandas deep-copies those for each column that is taken, so each is one JSON text.
"""

import json
from collections.abc import Hashable

import pandas as pd


def remark(frame: pd.DataFrame, **remarks: object) -> pd.DataFrame:
    """Attach each of `notes`, `insisted` and `truth_words` that is not empty."""
    frame.attrs |= {f"copulanet.{key}": json.dumps(each) for key, each in remarks.items() if each}
    return frame


def reading_notes(frame: pd.DataFrame) -> list[str]:
    """What was assumed, for the notes of a run."""
    return json.loads(frame.attrs.get("copulanet.notes", "[]"))


def insisted(frame: pd.DataFrame) -> set[str]:
    """The columns that were asked for by name."""
    return set(json.loads(frame.attrs.get("copulanet.insisted", "[]")))


def truth_words(frame: pd.DataFrame) -> dict[Hashable, dict[int, str]]:
    """How the file spells 0 and 1, for each column in which they stand for false and true."""
    words = json.loads(frame.attrs.get("copulanet.truth_words", "{}"))
    return {name: dict(enumerate(words[str(name)])) for name in frame if words.get(str(name))}
