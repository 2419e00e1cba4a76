import pickle
from itertools import permutations

import pytest

from copulanet import InputError, Knowledge, read_knowledge
from copulanet.search.skeleton import Skeleton

TOML = """\
# What the clinic knows.
required = [["dose", "blood level"]]
forbidden = [["âge", "dose"]]
tiers = [["âge", "sex"], ["dose", "blood level"]]
"""
TETRAD = """\
/knowledge
addtemporal

1  âge sex
2  dose "blood level"

forbiddirect
âge dose

requiredirect
dose "blood level"
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "knowledge.txt"
        path.write_bytes(text.encode(encoding))
        return read_knowledge(path)

    return read


def barred(knowledge, names):
    return {a + b for a, b in permutations(names, 2) if not knowledge.allows(a, b)}


def test_what_is_allowed():
    knowledge = Knowledge(required=[("c", "d")], forbidden=[("a", "d")], tiers=[["a"], ["b", "c"]])
    assert barred(knowledge, "abcd") == {"dc", "ad", "ba", "ca"}
    assert barred(pickle.loads(pickle.dumps(knowledge)), "abcd") == {"dc", "ad", "ba", "ca"}


def test_a_skeleton_loses_the_edges_that_are_allowed_neither_way():
    knowledge = Knowledge(forbidden=[(0, 1), (1, 0), (0, 2), (2, 3)], tiers=[[2], [3]])
    skeleton = Skeleton.complete(4).restricted(knowledge.allows)
    assert skeleton.barred == {(0, 1), (2, 3)}
    assert skeleton.edges().tolist() == [[0, 2], [0, 3], [1, 2], [1, 3]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "also forbidden"),
        ({"required": [("b", "a")], "tiers": [["a"], ["b"]]}, "earlier tier"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, '"a" -> "b" -> "c" -> "a"'),
        ({"required": [("a", "a")]}, "cycle"),
        ({"tiers": [["a"], ["a", "b"]]}, '"a" is in two tiers'),
        ({"required": ("ab", "cd")}, "pair of names"),
        ({"forbidden": [("a", "b", "c")]}, "pair of names"),
    ],
)
def test_a_contradiction_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Knowledge(**arguments)


@pytest.mark.parametrize("part", ["required", "forbidden", "tiers"])
def test_an_unknown_name_is_refused_with_the_nearest(part):
    with pytest.raises(InputError, match=r'no column "alcool"\. Did you mean "alcohol"'):
        Knowledge(**{part: [("pH", "alcool")]}).indexed(["pH", "alcohol"], {})


def test_a_column_that_is_set_aside_can_be_named_but_not_required():
    names, set_aside = ["a", "b"], {"c": "it is constant"}
    knowledge = Knowledge(forbidden=[("c", "a")], tiers=[["b", "c"], ["a"]])
    assert knowledge.indexed(names, set_aside).tiers == [[1], [0]]
    with pytest.raises(InputError, match='"c", but it is constant'):
        Knowledge(required=[("c", "a")]).indexed(names, set_aside)


@pytest.mark.parametrize("text", [TOML, TETRAD], ids=["toml", "tetrad"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_both_formats_are_read_as_any_editor_saves_them(read, text, encoding, newline):
    knowledge = read(text.replace("\n", newline), encoding)
    assert list(knowledge.required) == [("dose", "blood level")]
    assert list(knowledge.forbidden) == [("âge", "dose")]
    assert knowledge.tiers == [["âge", "sex"], ["dose", "blood level"]]


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ("1* a b\n2 c", {"ab", "ba", "ca", "cb"}),
        ("1- a\n2 b\n3 c", {"ba", "ca", "cb", "ac"}),
        ("10 c\n2 b\n2 a", {"ca", "cb"}),
    ],
)
def test_tetrad_tiers_follow_their_numbers_and_marks(read, tiers, expected):
    assert barred(read(f"/knowledge\naddtemporal\n{tiers}"), "abc") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ('requierd = [["a", "b"]]', 'Did you mean "required"'),
        ('required = ["a", "b"]', "list of lists"),
        ('\nrequired = [["a", b]]', "line 2"),
        ('required = [["a", "b"], ["b", "a"]]', "cycle"),
        ("/knowledge\nforbiddirect\nblood level dose", "line 3.*double quotes"),
        ("/knowledge\naddtemporal\na b", "line 3"),
        ("/knowledge\nforbiddirect\na b\nrequiredirect\na b", "also forbidden"),
    ],
)
def test_a_faulty_file_is_named(read, text, message):
    with pytest.raises(InputError, match=rf"knowledge\.txt.*{message}"):
        read(text)
