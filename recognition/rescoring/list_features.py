"""What learned confusions and remembered transcripts say of any sentence, listed or not, given a whole list."""

import math
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel, Levenshtein

from dialogue_manager.acts import Act
from dialogue_manager.context.model import Model
from dialogue_manager.context.moves import cue_of
from dialogue_manager.context.slots import SlotReader, filled
from dialogue_manager.log import Hypothesis
from recognition.confusion import Confusions, leading, shares
from recognition.rescoring.features import CACHED_TEXTS, FLOORS, LOWEST, Features, floored
from recognition.rescoring.proposing import Proposals
from recognition.rescoring.word_model import WordModel

EXPLAINED = 3  # hypotheses of a list that the channel is asked to explain
MINOR = 0.05  # a hypothesis with a smaller share is not among them
FAINT = 0.002  # and one with less than this is ignored
UNLISTED = 1e-3  # the share of a list that a sentence outside it counts as having


class Evidence:
    """One list, in the normaliser's form."""

    def __init__(self, nbest: Sequence[Hypothesis], model: Model) -> None:
        self._confusions, self._proposals, self._words = model[Confusions], model[Proposals], model[WordModel]
        self.shares = shares(nbest, self._confusions.scale, self._words.normal)
        self.first = next(iter(self.shares))
        self.leading = leading({t: s for t, s in self.shares.items() if s >= MINOR or t == self.first}, EXPLAINED)
        self.support: dict[str, float] = {}  # the share of the list that has each word
        self.recalled: dict[str, float] = {}  # the chance of each transcript, by what these hypotheses meant before
        self._known = 0.0  # how much experience stands behind that
        for text, share in self.shares.items():
            if share < FAINT and text != self.first:
                continue
            for word in dict.fromkeys(text.split()):
                self.support[word] = self.support.get(word, 0.0) + share
            if occasions := self._proposals.occasions.get(text):
                self._known += share * occasions / (occasions + 1)
                for meant, count in self._proposals.meant[text].items():
                    self.recalled[meant] = self.recalled.get(meant, 0.0) + share * count / (occasions + 1)
        self._total = sum(self.support.values())
        self._rarity = sum([share * self._proposals.rarities.get(word, 1.0) for word, share in self.support.items()])
        familiar = sum([share for word, share in self.support.items() if word in self._confusions.written])
        self.familiar = familiar / self._total if self._total else 1.0  # the share of words that it is known to write
        self.doubt = -sum([share * math.log(share) for share in self.shares.values()])

    def channel(self, text: str) -> tuple[float, float, float]:
        """log P(hypothesis | text) over the leading hypotheses: its mean, the log of its mixture, and its best."""
        mean, mixed, best = 0.0, 1e-30, -math.inf
        for heard, share in self.leading:
            log = self._confusions.log_probability(heard, text)
            mean, mixed, best = mean + share * log, mixed + share * math.exp(log), max(best, log)
        return mean, math.log(mixed), best

    def features(self, text: str, precision: float = 0.0) -> Features:
        """`precision` is that of the rule that proposed the sentence, if one did."""
        words, support, rare = text.split(), self.support, self._proposals.rarities
        mean, mixed, best = self.channel(text)
        held = sum([support.get(word, 0.0) for word in dict.fromkeys(words)])
        rare_held = sum([support.get(word, 0.0) * rare.get(word, 1.0) for word in dict.fromkeys(words)])
        said, recalled = self._proposals.counts.get(text, 0), self.recalled.get(text, 0.0)
        language, forgiving, unknown = _language(self._words, text)
        return {
            "channel": mean,
            "channel-mixed": mixed,
            "channel-best": max(best, -60),
            "channel-doubt": mean * self.doubt,
            "share": math.log(self.shares.get(text, 0.0) + UNLISTED),
            "share-linear": self.shares.get(text, 0.0),
            "outside": text not in self.shares,
            "outside-doubt": self.doubt * (text not in self.shares),
            "weakest": min([support.get(word, 0.0) for word in words], default=1.0),
            "absent": sum([word not in support for word in words]),
            "weak": len(words) - held,
            "lost": self._total - held,
            "lost-rare": self._rarity - rare_held,
            "weak-rare": sum([(1 - support.get(word, 0.0)) * rare.get(word, 1.0) for word in words]),
            "distance": Levenshtein.distance(words, self.first.split()),
            "letters": Indel.normalized_distance(text, self.first),
            "size": len(words),
            "silent": not words,
            "said": math.log1p(said),
            "never-said": not said,
            "recalled": math.log(recalled + 0.01),
            "recalled-linear": recalled,
            "recalled-share": recalled / (self._known + 0.01),
            "rule": precision,
            "language": language,
            "language-floored": forgiving,
            "new-words": unknown,
        }

    def overall(self) -> Features:
        """What is the same for every candidate, and tells the trees how far to trust the rest."""
        return {"list-doubt": self.doubt, "list-known": self._known, "list-strange": 1 - self.familiar}


class Recollection:
    """What is kept of one dialogue for judging lists: the cue, slot values, and each speaker's earlier turns."""

    def __init__(self, model: Model) -> None:
        self._proposals, self._normal = model[Proposals], model[WordModel].normal
        self._slots = model[SlotReader] if model.supports([SlotReader]) else None
        self.cue = cue_of((), "")
        self.turns: dict[str, list[str]] = {}  # as they were written
        self._last: set[tuple[str, str]] = set()  # the slots and values of the latest turn
        self._asked: set[str] = set()  # its values, some of which name slots
        self._given: dict[str, dict[str, str]] = {}
        self._lists: dict[str, dict[str, float]] = {}  # the most that each word was supported by a speaker's lists
        self._latest: dict[str, Evidence] = {}
        self._doubts: dict[str, list[float]] = {}

    def features(self, speaker: str, text: str) -> Features:
        words, lifts, lists = text.split(), self._proposals.word_lifts(self.cue), self._lists.get(speaker, {})
        latest, rare = self._latest.get(speaker), self._proposals.rarities
        row = {
            "cue-turn": self._proposals.lift(text, self.cue),
            "cue-words": sum([lifts.get(word, lifts[""]) for word in words]),
            "earlier-lists": sum([lists[word] * rare.get(word, 1.0) for word in words if word in lists]),
            "earlier-list": latest.shares.get(text, 0.0) if latest else 0.0,
        }
        if self._slots:
            values, given = self._slots.mentions(text), self._given.get(speaker, {})
            row["value-offered"] = sum([pair in self._last for pair in values])
            row["value-asked"] = sum([slot in self._asked for slot, _ in values])
            row["value-restated"] = sum([given.get(slot) == value for slot, value in values])
            row["value-changed"] = sum([given.get(slot, value) != value for slot, value in values])
            row["value-other"] = sum([any(s == slot and v != value for s, v in self._last) for slot, value in values])
        return row

    def overall(self, speaker: str) -> Features:
        """How hard this speaker has been to hear."""
        doubts = self._doubts.get(speaker, [])
        return {"earlier-turns": len(doubts), "earlier-doubt": sum(doubts) / max(len(doubts), 1)}

    def advance(self, speaker: str, text: str, acts: Sequence[Act], evidence: Evidence | None) -> None:
        self.cue = cue_of(acts, text)
        self.turns.setdefault(speaker, []).append(text)
        self._last = {(each.slot, each.value) for each in filled(acts)} if self._slots else set()
        self._asked = {value.strip('"') for _, value in self._last}
        if self._slots:
            self._given.setdefault(speaker, {}).update(self._slots.mentions(self._normal(text)))
        if evidence:
            self._doubts.setdefault(speaker, []).append(evidence.doubt)
            lists, self._latest[speaker] = self._lists.setdefault(speaker, {}), evidence
            lists |= {word: share for word, share in evidence.support.items() if share > lists.get(word, 0.0)}


def _language(model: WordModel, text: str) -> tuple[float, float, int]:
    if _language not in model.lexicons:

        def scores(text: str) -> tuple[float, float, int]:
            logs = model.log_probabilities(words := text.split())
            return floored(logs, LOWEST), floored(logs, FLOORS[0]), sum([w not in model.vocabulary for w in words])

        model.lexicons[_language] = lru_cache(CACHED_TEXTS)(scores)
    return model.lexicons[_language](text)  # type: ignore[no-any-return]
