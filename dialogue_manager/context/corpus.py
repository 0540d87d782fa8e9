"""Logs as context models learn from them."""

import msgspec

from dialogue_manager.acts import Act
from dialogue_manager.language.pack import Pack
from dialogue_manager.log import Dialogue
from dialogue_manager.reading import Segment

NO_ACTS = "no turn of the logs has both text and acts"


class Utterance(msgspec.Struct, frozen=True):
    """One act with the words that performed it. Utterances of one turn share `turn`, its index in the dialogue.

    Where no grammar can split a turn, the turn is one utterance, and several acts are one label: `inform & request`.
    """

    speaker: str
    turn: int
    segment: Segment
    act: Act


Script = list[Utterance]


class Corpus(msgspec.Struct, frozen=True):
    """Training data. `scripts[i]` is the truth of `dialogues[i]`, without the turns that lack acts."""

    dialogues: list[Dialogue]
    scripts: list[Script]
    scheduling: bool = False  # the acts are Duologue's own, and its grammar made the segments
    pack: Pack | None = None  # the grammar's pack, if so
    whisper: str | None = None  # what listens to the turns that have audio, whose paths are absolute
