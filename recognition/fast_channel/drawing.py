"""Drawing an N-best list for a sentence.

At each place the best rival leads or trails the truth by its log odds plus logistic noise, so it wins as often as the
confusion model says. A Gaussian copula ties that noise together within a turn and within a speaker. Rivals are put in
order by Gumbel noise. A hypothesis scores the sum of its rivals' leads, and the list is the best of all such sums.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter

import msgspec
import numpy as np
from scipy.special import logit, ndtr

from dialogue_manager.language.normalising import normaliser
from dialogue_manager.log import Hypothesis
from recognition.confusion import Confusions
from recognition.fast_channel.rivals import RIVALS, RivalFinder, Rivals
from recognition.fast_channel.sentences import Edit, Sentence, Style

CACHED_SENTENCES = 5_000
SPARE = 3  # hypotheses beyond the list's length, since some come to the same words
IMPOSSIBLE = 1_000  # nats behind, for the padding among rivals

Move = tuple[float, int, tuple[Edit, ...]]  # away from the best hypothesis: its cost, its places as bits, its edits


class Temper(msgspec.Struct, frozen=True):
    """The free parameters, each of which is fitted to one figure of real lists."""

    bias: float = 0.0  # added to the log odds of every error
    clustering: float = 0.3  # correlation of the noise at two places of a turn
    speaker_share: float = 0.3  # the part of that which lasts for the dialogue
    boldness: float = 2.0  # stretches a rival's lead over the truth
    caution: float = 1.0  # stretches the truth's lead over a rival
    scale: float = 1.0  # the recogniser's score for a nat
    fading: float = 0.0  # widens the steps further down a list, where a beam search has passed over hypotheses


class Level(msgspec.Struct, frozen=True):
    """The best score of a list: `ceiling` less the square of a linear function of `traits`, with Gaussian noise."""

    ceiling: float
    weights: tuple[float, float, float, float]
    noise: float

    @staticmethod
    def traits(words: int, falls: list[float], wrong: bool) -> tuple[float, ...]:
        """`falls` are how far each hypothesis lies below the first, in nats."""
        return 1.0, math.sqrt(words), math.sqrt(math.log(sum([math.exp(-fall) for fall in falls]))), float(wrong)


class Habits(msgspec.Struct, frozen=True):
    """What a recogniser's lists look like. Without a `level` they have no scores."""

    style: Style = Style()
    lengths: tuple[int, ...] = (10,)  # equally likely
    level: Level | None = Level(0.0, (0.0, 0.0, 1.0, 0.0), 0.0)


class FastRecogniser:
    """Stands in for a voice and a recogniser together."""

    def __init__(self, confusions: Confusions, habits: Habits, temper: Temper) -> None:
        self.temper = temper
        self._habits, self._scale = habits, confusions.scale
        self._normal, self._find = normaliser(confusions.language), RivalFinder(confusions)
        self._prepared = lru_cache(CACHED_SENTENCES)(self._prepare)

    def recognize(self, text: str, rng: np.random.Generator, speaker: float = 0.0) -> list[Hypothesis]:
        """A list for the text, best first. `speaker` is how hard its speaker is to hear, in standard deviations."""
        sentence, rivals, log_odds = self._prepared(text)
        habits, temper = self._habits, self.temper
        length = habits.lengths[int(rng.random() * len(habits.lengths))]
        noise = rng.standard_normal(len(rivals) + 2)
        shared = math.sqrt(temper.speaker_share) * speaker + math.sqrt(1 - temper.speaker_share) * noise.item(-1)
        hardness = math.sqrt(temper.clustering) * shared + math.sqrt(1 - temper.clustering) * noise[:-2]
        leads = logit(ndtr(hardness.clip(-8, 8))) + log_odds[:, 0] + temper.bias
        leads *= np.where(leads > 0, temper.boldness, temper.caution)
        pulls = log_odds[:, 1:] - np.log(rng.standard_exponential((len(rivals), RIVALS)) + 1e-30)
        behind = pulls.max(1, keepdims=True) - pulls
        winners, moves = _moves(rivals, leads, behind, length + SPARE)

        found: dict[str, tuple[str, float]] = {}
        fall = last = 0.0
        for rank, (cost, places, edits) in enumerate(_cheapest(moves, length + SPARE), -1):
            fall, last = fall + (cost - last) * temper.scale * math.exp(temper.fading * rank / length), cost
            written = sentence.written([*[edit for _, bits, (edit,) in winners if not bits & places], *edits])
            found.setdefault(written.lower(), (written, fall))
            if len(found) == length:
                break
        if (level := habits.level) is None:
            return [Hypothesis(written) for written, _ in found.values()]
        traits = level.traits(len(sentence.words), [fall * self._scale for _, fall in found.values()], bool(winners))
        root = sum(map(float.__mul__, traits, level.weights, strict=True)) + level.noise * noise.item(-2)
        top = level.ceiling - root * root
        return [Hypothesis(written, round(top - fall, 4)) for written, fall in found.values()]

    def _prepare(self, text: str) -> tuple[Sentence, list[Rivals], np.ndarray]:
        sentence = Sentence(text, self._normal, self._habits.style)
        rivals = self._find(sentence.words)
        return sentence, rivals, np.array([each.log_odds for each in rivals])


def _moves(rivals: list[Rivals], leads: np.ndarray, behind: np.ndarray, count: int) -> tuple[list[Move], list[Move]]:
    """The errors of the best hypothesis, each with its lead, and the cheapest single changes to that hypothesis."""

    def candidates(indices: list[int]) -> Iterator[Move]:
        for index in indices:
            place, rank = divmod(index, RIVALS)
            if (lead := leads.item(place) - behind.item(index)) > -IMPOSSIBLE and rank < len(rivals[place].options):
                width, heard = rivals[place].options[rank]
                yield lead, ((1 << width) - 1) << place, ((place, place + width, heard),)

    winners, taken = [], 0
    ahead = [place * RIVALS + int(behind[place].argmin()) for place in np.flatnonzero(leads > 0).tolist()]
    for move in sorted(candidates(ahead), reverse=True):
        if not move[1] & taken:
            winners.append(move)
            taken |= move[1]
    moves: list[Move] = [(lead, bits, ()) for lead, bits, _ in winners]
    regrets = (behind - np.minimum(leads, 0)[:, None]).ravel()
    for move in candidates(regrets.argsort()[: count + len(ahead)].tolist()):
        lead, bits, edits = move
        if not bits & taken:
            moves.append((abs(lead), bits, edits))
        elif move not in winners:
            ousted = [winner for winner in winners if winner[1] & bits]
            for _, more, _ in ousted:
                bits |= more
            moves.append((abs(sum([winner[0] for winner in ousted]) - lead), bits, edits))
    return winners, sorted(moves)


def _cheapest(moves: list[Move], count: int) -> list[Move]:
    """The cheapest sets of moves that share no place, beginning with the empty set. `moves` are cheapest first."""
    best: list[Move] = [(0.0, 0, ())]
    for cost, bits, edits in moves:
        room = (best[-1][0] if len(best) == count else math.inf) - cost
        if room <= 0:
            break
        best += [(c + cost, b | bits, e + edits) for c, b, e in best if c < room and not b & bits]
        best.sort(key=itemgetter(0))
        del best[count:]
    return best
