"""The short cuts and the notation under the cue grammar, checked against the plain way."""

from itertools import product
from pathlib import Path
from random import Random

import pytest

from dialogue_manager.language.patterns import Notation, Sieve
from dialogue_manager.language.templates import expand
from personas.files import InputError

PATH = Path("grammar.toml")


def test_the_sieve_finds_what_trying_every_pattern_finds():
    rng, notation = Random(0), Notation()
    terms = [
        sign + name + repeat
        for sign, name, repeat in product(("", "!"), ("DAY", "X", "HOUR", "DAY|Q"), ("", "?", "*", "+"))
    ]

    def written():
        return " ".join(rng.choices([*terms, "^", "$", ".", ".."], k=2))

    patterns = [notation.test([written() for _ in range(rng.randrange(4))], [written()], PATH) for _ in range(300)]
    sieve, matches = Sieve(patterns), 0
    for _ in range(300):
        cues, start = "".join(rng.choices("dxhrqc", k=rng.randrange(6))), rng.randrange(300)
        plain = [index for index in range(start, 300) if patterns[index].regex.search(cues)]
        assert [index for index, _ in sieve.matching(cues, start)] == plain
        matches += len(plain)
    assert matches > 1000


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
