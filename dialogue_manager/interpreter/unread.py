"""The words of a segment that its acts do not account for."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.cues import cues_of
from dialogue_manager.language.parser import Parser
from dialogue_manager.language.patterns import THEN, UNKNOWN
from dialogue_manager.language.phrases import folded, keys_of, vocabulary_of
from dialogue_manager.language.wordings import PLACEHOLDER, WHEN_SLOTS
from personas.files import checked, read_toml

CONTENT = ("OTHER", "MEET", "EVENT")  # classes of cues that name what no slot holds: my brother, lunch, a wedding
TOO_MANY = 1 / 3  # of a segment's words; with more unread, what the rest seems to say is a guess


class _File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    untranslatable: list[str] = []


class Unread:
    """A word is accounted for if it gave a slot, is a cue of the grammar, or is in one of the pack's own sentences."""

    def __init__(self, parser: Parser) -> None:
        pack, self._grammar, self._reader = parser.pack, parser.grammar, parser.reader
        self._times = pack.times
        variants: dict[str, list[str]] = defaultdict(list)
        for wording in pack.wordings:
            variants[wording.act] += wording.variants
        self._plain = {keys_of(text) for texts in variants.values() for text in texts if "{" not in text}
        self._of_act = {act: _keys(texts) for act, texts in variants.items()}
        self._of_value = {
            value: _keys([*forms.values()]) for entries in pack.forms.values() for value, forms in entries.items()
        }
        self._familiar = set().union(*[words for act, words in self._of_act.items() if act != "garbage"])
        files = [checked(read_toml(path), _File, path) for path in pack.files("interpreter.toml")]
        self._untranslatable = _keys([word for file in files for word in file.untranslatable])
        content = {self._grammar.letters[name] for name in CONTENT}
        self._content = _keys([phrase for phrase, classes in self._grammar.phrases if classes in content])

    def words(self, text: str, act: Act, turn: Sequence[Act], focus: Focus) -> list[str] | None:
        """What is unread in a segment that performs `act` in `turn`. None if the act itself cannot be trusted."""
        sentence = self._reader.sentence(text)
        whens = [when for when in self._times.find(sentence.tokens, focus) if when.readings]
        values = {value for one in turn for value in one.slots.values()}
        own = self._of_act[act.act].union(*[self._of_value.get(value, ()) for value in act.slots.values()])
        cues = cues_of(sentence, whens, focus.today.isoformat())
        classes = self._grammar.main_clause("".join([cue.senses[0].classes for cue in cues]))
        if not act.slots and self._grammar.meaning(classes).weak and keys_of(text) not in self._plain:
            return None  # a rule of last resort, such as the one that takes "thanks" for a goodbye
        unread: list[str] = []
        for cue in cues:
            sense, keys = cue.senses[0], set(sentence.keys[cue.start : cue.end]) - own
            if not keys or sentence.marks[cue.start]:
                continue
            if cue.when:
                lost = sense.classes != THEN and not WHEN_SLOTS & act.slots.keys()
            elif sense.slot:
                lost = not any(one.value in values for one in cue.senses)
            elif (cue.end == cue.start + 1 or not sense.classes) and keys & self._untranslatable:
                return None
            else:
                strange = keys - self._familiar
                lost = bool(strange if UNKNOWN in sense.classes else strange & self._content)
            if lost:
                unread.append(text[sentence.spans[cue.start][0] : sentence.spans[cue.end - 1][1]])
        if unread and not act.slots and act.act in ("accept", "task-definition"):  # "I'd like a beer" is neither
            return None
        return None if len(unread) > max(1, TOO_MANY * sentence.marks.count("")) else unread


def _keys(texts: Sequence[str]) -> set[str]:
    return set(map(folded, vocabulary_of([PLACEHOLDER.sub(" ", " ".join(texts))])))
