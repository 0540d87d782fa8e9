"""What is known of a dialogue so far without its true acts: who spoke, in what words, and what was believed."""

from typing import NamedTuple

from dialogue_manager.context import wording

RECENT = 3
SLOTS = 2 * RECENT + 2
ECHOES = 6
EDGES_KEPT = 5
CONTENT_LETTERS = 4  # shorter words are mostly function words
REMEMBERED = 12


class Said[T](NamedTuple):
    """A segment gone by. `belief` is a distribution over acts, or in training the row that holds one."""

    speaker: str
    belief: T
    edges: list[str]
    words: frozenset[str]


class History[T](NamedTuple):
    """The last segments, newest first. It never changes, so each hypothesis can extend it in its own way."""

    said: tuple[Said[T], ...] = ()
    length: int = 0
    mid_turn: bool = False

    def then(self, speaker: str, text: str, belief: T, *, mid_turn: bool) -> History[T]:
        """The history after one more segment; `mid_turn` if its turn goes on."""
        said = Said(speaker, belief, wording.edges(text)[:EDGES_KEPT], frozenset(wording.tokens(text)))
        return History((said, *self.said[: REMEMBERED - 1]), self.length + 1, mid_turn)

    def sides(self, speaker: str) -> tuple[Said[T] | None, Said[T] | None]:
        """The speaker's last segment, and the last of anyone else."""
        own = other = None
        for said in self.said:
            if said.speaker == speaker:
                own = own or said
            else:
                other = other or said
            if own and other:
                break
        return own, other

    def beliefs(self, speaker: str, blank: T) -> list[T]:
        """`SLOTS` beliefs: each recent segment's, placed by whether this speaker said it, then each side's last."""
        slots = [blank] * (2 * RECENT)
        for age, said in enumerate(self.said[:RECENT]):
            slots[2 * age + (said.speaker != speaker)] = said.belief
        return slots + [side.belief if side else blank for side in self.sides(speaker)]

    def cues(self, speaker: str) -> list[str]:
        """The speaker's role, the pattern of speaker changes, and how each side's last words began and ended."""
        changes = "".join(["s" if said.speaker == speaker else "o" for said in self.said[:4]])
        last = changes[:1]
        cues = [f"role {speaker}", f"role{last} {speaker}", f"last {last} {self.mid_turn}", f"changes {changes}"]
        cues.append(f"length {min(self.length.bit_length(), 5)}")
        for name, side in zip(("s" + last, "o" + last), self.sides(speaker), strict=True):
            if side:
                cues += [name + edge for edge in side.edges]
        return cues

    def echoes(self, speaker: str, text: str) -> list[float]:
        """`ECHOES` measures of how far a text repeats each side's last words, and how far it is new."""
        content = {word for word in wording.tokens(text) if len(word) >= CONTENT_LETTERS}
        if not content:
            return [0.0] * ECHOES
        counts = [len(content & side.words) if side else 0 for side in self.sides(speaker)]
        counts.append(len(content.difference(*[said.words for said in self.said])))
        return [2 * count / len(content) for count in counts] + [min(count, 4) / 2 for count in counts]
