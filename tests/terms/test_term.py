import pytest

from selector import InputError
from selector.terms.term import Part, hierarchy_needs, parse_term, term_name

COLUMNS = ["x", "y", "z", "x:y", "a b", "log(x)", "1", "=1+1"]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("x:y", [Part("x:y")]),
        ("x : y", [Part("x"), Part("y")]),
        ("x:y : z", [Part("x:y"), Part("z")]),
        ("log(x)", [Part("log(x)")]),
        ("LOG( a b )", [Part("a b", "log")]),
        ("sqrt(y)^3:1", [Part("y", "sqrt", 3), Part("1")]),
        ("=1+1^-0.5", [Part("=1+1", power=-0.5)]),
    ],
)
def test_a_name_reads_as_its_parts_and_back(name, parts):
    assert list(parse_term(name, COLUMNS).parts) == parts
    assert list(parse_term(term_name(parts, COLUMNS), COLUMNS).parts) == parts


def test_a_transform_keeps_its_meaning_beside_a_column_of_the_same_name():
    assert parse_term(term_name([Part("x", "log")], COLUMNS), COLUMNS).parts == (Part("x", "log"),)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("A B", "Did you mean `a b`"),
        ("__import__('os')", "no column"),
        ("z:z", "by itself"),
        ("z^0", "power"),
        ("z^99", "power"),
        ("y:z:1:a b:=1+1", "at most 4"),
        (":" * 10_000, "at most 4"),
        ("", "no column"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        parse_term(name, COLUMNS)


def test_an_interaction_needs_its_parts_and_a_power_its_lower_powers():
    needs = hierarchy_needs([parse_term(name, COLUMNS) for name in ["y", "z", "z^2", "z^3", "z^2:y", "y:z", "log(y)"]])
    assert needs["z^3"] == {"z", "z^2"}
    assert needs["z^2:y"] == {"y", "z", "z^2", "y:z"}
    assert needs["log(y)"] == set()
