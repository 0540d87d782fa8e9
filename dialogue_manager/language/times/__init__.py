"""Days and clock times, read and said from one data file for each language."""

import datetime
import itertools
from collections.abc import Sequence
from pathlib import Path

from dialogue_manager.focus import Focus
from dialogue_manager.language.times.joining import Joiner
from dialogue_manager.language.times.pieces import Matcher
from dialogue_manager.language.times.resolving import When, merge
from dialogue_manager.language.times.saying import Sayer
from dialogue_manager.language.times.schema import TimesFile
from personas.files import InputError, checked, read_toml

__all__ = ["Times", "When", "merge"]


class Times(Sayer):
    """`find` reads time expressions; `say` and `phrases` write them."""

    merge = staticmethod(merge)

    def __init__(self, file: TimesFile) -> None:
        self._file = file
        self._matcher = Matcher(file)
        self.vocabulary = self._matcher.lexicon.known  # without accents
        super().__init__(file)

    @classmethod
    def load(cls, path: Path) -> Times:
        """The times of the language that a times.toml describes."""
        file = checked(read_toml(path), TimesFile, path)
        try:
            times = cls(file)
            times._try_each_shape()
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        return times

    def find(self, tokens: Sequence[str], focus: Focus, past: bool = False) -> list[When]:
        """The time expressions among the tokens, from left to right. With `past`, weekdays and dates lie behind."""
        words, origins = self._matcher.lexicon.read(tokens)
        pieces = self._matcher.pieces(words)
        return list(Joiner(words, origins, focus, past).whens(pieces)) if pieces else []

    def is_weekday(self, token: str) -> bool:
        """Whether it is in the class `weekday`, or in one named after it, such as `short_weekday`."""
        return any(name.endswith("weekday") for name in self._matcher.lexicon.read([token])[0][0].classes)

    def __reduce__(self) -> tuple[type[Times], tuple[TimesFile]]:
        return Times, (self._file,)  # worker processes start with empty caches

    def _try_each_shape(self) -> None:
        """Finds a missing form on loading, and not in the middle of a dialogue."""
        focus = Focus(datetime.date(2027, 3, 1))
        days = [{}, {"date": "2027-03-04"}, {"date": "2027-03-04", "end_date": "2027-03-12"}]
        clocks = [{}, {"part": "evening"}, {"time": "15:30"}, {"time": "09:00", "end_time": "14:00"}]
        for day, clock, bare in itertools.product(days, clocks, (False, True)):
            self.phrases(day | clock, focus, bare=bare)
