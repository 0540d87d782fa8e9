"""The short cuts and the notation under the cue grammar, checked against the plain way."""

from itertools import product
from pathlib import Path
from random import Random

import pytest

from dialogue_manager.language.patterns import Notation
from dialogue_manager.language.templates import expand
from personas.files import InputError

PATH = Path("grammar.toml")


def test_a_pattern_is_never_ruled_out_where_it_matches():
    rng, notation = Random(0), Notation()
    terms = [
        sign + name + repeat
        for sign, name, repeat in product(("", "!"), ("DAY", "X", "HOUR", "DAY|Q"), ("", "?", "*", "+"))
    ]
    ruled_out = 0
    for _ in range(300):
        found, absent = (" ".join(rng.choices([*terms, "^", "$", ".", ".."], k=3)) for _ in range(2))
        pattern = notation.test([found], [absent], PATH)
        for cues in ("".join(rng.choices("dxhrqc", k=rng.randrange(5))) for _ in range(20)):
            if pattern.needs & notation.unmet(cues):
                ruled_out += 1
                assert not pattern.regex.match(cues)
    assert ruled_out > 1000


def test_a_template_stands_for_every_choice_in_order():
    assert expand("a (b|c [d|e]) f|g") == ["a b f", "a c d f", "a c e f", "a c f", "g"]


@pytest.mark.parametrize(
    ("template", "message"),
    [("(a|b)" * 40, "more than 2,000 phrases"), ("a" * 2001, "longer than"), ("(a]", "no opening"), ("[a", "closed")],
)
def test_a_faulty_template_is_refused(template, message):
    with pytest.raises(InputError, match=message):
        expand(template)


def test_a_pattern_that_could_take_very_long_is_refused():
    with pytest.raises(InputError, match="repeated terms"):
        Notation().pattern(".. X .. X .. X .. X .. DAY", PATH)
