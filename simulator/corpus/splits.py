"""The voices and wordings of the dev split.

They are taken from training's share, never from the test split's, so tuning on dev shows nothing of the test.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dialogue_manager.language.generator import Generator
from dialogue_manager.language.pack import Pack
from dialogue_manager.language.wordings import Wording
from personas.files import InputError
from simulator.corpus.settings import Settings

if TYPE_CHECKING:
    from recognition.conditions import Preset

DEV_EVERY = 4  # one voice or wording in so many is dev's


class DevGenerator(Generator):
    """Uses dev's wordings as the test split's speaker uses the reserved ones."""

    def __init__(self, pack: Pack, own: Sequence[Wording]) -> None:
        super().__init__(pack)
        self._reserved = list(own)


def generator_for(pack: Pack, settings: Settings, *, user: bool) -> Generator:
    """One side's way with words. Only the user has wordings of the split's own."""
    own = dev_wordings(pack) if settings.sets_dev_aside else []
    common = pack.without(wording.id for wording in own) if own else pack
    if user and settings.split == "dev":
        return DevGenerator(common, own)
    return Generator(common, user and settings.split == "test")


def dev_wordings(pack: Pack) -> list[Wording]:
    """Each shares no sentence with another wording, and leaves behind one that fits wherever it does."""
    uses = Counter(variant for wording in pack.wordings for variant in wording.variants)
    alike = defaultdict(list)
    for one in pack.wordings:
        if all(uses[variant] == 1 for variant in one.variants):
            alike[one.act, *one.fixed.items(), one.fills, one.shapes, one.needs, one.forbids].append(one)
    return [wording for group in alike.values() for wording in sorted(group, key=lambda one: one.id)[1::DEV_EVERY]]


def with_dev_voices(preset: Preset, language: str) -> Preset:
    """The preset with some of training's speakers moved to dev, unless it names dev's own."""
    voices = preset.voices
    variants = voices.piper.get(language, voices.variants)
    train = variants.get("train", [])
    dev = variants.get("dev") or sorted(set(train))[1::DEV_EVERY]
    left = [name for name in train if name not in dev]
    if not (dev and left) or set(dev) & set(variants.get("test", ())):
        raise InputError(f"preset {preset.name}: dev needs a voice of its own; give train at least two")
    dealt = variants | {"train": left, "dev": dev}
    voices = replace(voices, piper={language: dealt}) if language in voices.piper else replace(voices, variants=dealt)
    return replace(preset, voices=voices)
