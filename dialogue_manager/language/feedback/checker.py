"""Finds what is certainly wrong in a learner's text. What no rule describes is taken to be right."""

from collections.abc import Collection, Iterator

import msgspec

from dialogue_manager.language.feedback.correction import Correction, difference
from dialogue_manager.language.feedback.rules import Rule, Rulebook
from dialogue_manager.language.feedback.sentences import Word, sentences_of, spliced, written
from dialogue_manager.language.pack import Pack
from personas.files import InputError

MAX_CHARACTERS = 20_000
MAX_CORRECTIONS = 8  # in one text; more would not help a learner


class _Edit(msgspec.Struct, frozen=True):
    reason: str
    wrong: str
    right: str
    result: list[Word]


class Checker:
    """Applies a pack's feedback.toml. It keeps no state, so threads may share one."""

    def __init__(self, pack: Pack) -> None:
        pack.require_parsing()
        if not (paths := pack.files("feedback.toml")):
            raise InputError(f"{pack.folders[-1]}: feedback.toml is missing, so this pack cannot check grammar")
        self._book = Rulebook(paths)

    def check(self, text: str, only: Collection[tuple[str, str]] | None = None) -> list[Correction]:
        """The errors of a text. `only` keeps to corrections with these values of `rule` and `wrong`."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
        edits: list[_Edit] = []
        corrected = ""
        for words in sentences_of(text, self._book.vocabulary, self._book.elided):
            seen = {written(words).lower()}  # so that two rules cannot undo each other for ever
            while len(edits) < MAX_CORRECTIONS and (edit := self._next(words, seen, only)):
                edits.append(edit)
                words = edit.result
                seen.add(written(words).lower())
            corrected += written(words)
        pieces = difference(text, corrected) if edits else ()
        corrections = []
        for edit in edits:
            reasons = msgspec.structs.asdict(self._book.reasons[edit.reason])
            kind = reasons.pop("kind")
            reasons = {language: reason.replace("{right}", edit.right) for language, reason in reasons.items()}
            corrections.append(Correction(kind, edit.reason, edit.wrong, edit.right, corrected, pieces, reasons))
        return corrections

    def unknown_words(self, text: str) -> int:
        """How many of a text's words are in no rule, class or table."""
        vocabulary = self._book.vocabulary
        keys = (word.key for words in sentences_of(text, vocabulary, self._book.elided) for word in words)
        return sum(key[:1].isalpha() and key not in vocabulary for key in keys)

    def _next(self, words: list[Word], seen: set[str], only: Collection[tuple[str, str]] | None) -> _Edit | None:
        for edit in self._edits(words):
            if written(edit.result).lower() not in seen and (only is None or (edit.reason, edit.wrong) in only):
                return edit
        return None

    def _edits(self, words: list[Word]) -> Iterator[_Edit]:
        keys = [word.key for word in words]
        for rule in self._book.rules if len(words) > 2 else ():
            for bounds in rule.matches(keys):
                if (new := self._replacement(rule, words, bounds)) is not None:
                    start, end = bounds[rule.first], bounds[rule.last]
                    result = spliced(words, start, end, new, self._book.capitalised)
                    yield _Edit(rule.reason, self._quoted(words[start:end]), self._quoted(new), result)

    def _replacement(self, rule: Rule, words: list[Word], bounds: list[int]) -> list[Word] | None:
        """None if a word lacks the form that the rule asks for."""
        new = []
        for part in rule.fix:
            if isinstance(part, str):
                new.append(Word(part.lower(), part))
                continue
            for word in words[bounds[part.term] : bounds[part.term + 1]]:
                form = self._book.vocabulary.inflected(word.key, part.column) if part.column else word.key
                if form is None:
                    return None
                new += [word] if form == word.key else [Word(text.lower(), text) for text in form.split("_")]
        return new

    def _quoted(self, words: list[Word]) -> str:
        texts = (w.text.capitalize() if w.key in self._book.capitalised else w.text.lower() for w in words)
        return " ".join(texts).replace("' ", "'")
