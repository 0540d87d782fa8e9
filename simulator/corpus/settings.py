"""All that decides what a corpus holds."""

import datetime
from typing import Annotated, Literal

import msgspec

ChannelName = Literal["text", "speech", "fast"]
Split = Literal["train", "dev", "test"]


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Dialogue number k depends on these alone."""

    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    channel: ChannelName = "text"
    split: Split = "train"
    hold_out_dev: bool = False  # train or test does without dev's voices and wordings
    language: str = "en"  # a bundled language, or a pack's folder
    user_language: str | None = None  # if given, the two talk through the interpreter
    preset: str = "learner"
    whisper: str | None = None
    confusions: str | None = None  # the model that the fast channel draws from; the built-in one if None
    model: str | None = None  # the listener's; without one it takes the 1-best
    method: str | None = None
    parse: bool = False  # the text channel hands over words, not acts
    both_sides: bool = False  # the system's turns pass through speech too
    audio: bool = True  # clips are kept
    system_persona: str | None = None  # a file or a bundled name; sampled if None
    user_persona: str | None = None
    today: datetime.date | None = None  # random if None
    system_agent: str | None = None  # these four are users' classes, as module:Class or file.py:Class
    user_agent: str | None = None
    voice: str | None = None
    recogniser: str | None = None

    def __post_init__(self) -> None:
        if (self.voice or self.recogniser) and self.channel != "speech":
            raise ValueError("--voice and --recogniser are for the speech channel; give --channel speech too")
        if self.recogniser and self.whisper:
            raise ValueError("give --recogniser or --whisper, not both")

    @property
    def plug_ins(self) -> list[str]:
        return list(filter(None, (self.system_agent, self.user_agent, self.voice, self.recogniser)))

    @property
    def sets_dev_aside(self) -> bool:
        return self.hold_out_dev or self.split == "dev"
