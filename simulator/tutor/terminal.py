"""The game typed in a terminal."""

import datetime
from collections.abc import Callable
from contextlib import suppress

from personas.files import InputError
from simulator.tutor.board import Block, Board, Thing
from simulator.tutor.records import Remark
from simulator.tutor.school import Reply, School
from simulator.tutor.texts import texts
from simulator.tutor.views import View

BRACKETS = {"kept": "{}", "removed": "[-{}-]", "added": "[+{}+]"}
BARE_COMMANDS = {"help": "/help", "?": "/help", "hint": "/hint", "quit": "/quit", "exit": "/quit"}  # never a turn


def play(school: School, number: int, level: int | None = None, seed: int | None = None) -> View:
    """Play one game, or go on with the one left open. At the end of the input it is kept for next time."""
    with suppress(ImportError):  # Windows lacks it, and its console edits lines by itself
        import readline  # noqa: F401  # gives `input` the arrow keys and a history
    left_open = [game.id for game in school.standing(number).games if game.verdict is None]
    game = school.look(left_open[0]) if left_open and not level and seed is None else school.start(number, level, seed)
    return _Terminal(school, game, number).run()


class _Terminal:
    def __init__(self, school: School, game: View, number: int) -> None:
        self._school, self._game, self._number = school, game, number
        self._say = texts(game.native)

    def run(self) -> View:
        self._card()
        if self._game.language == self._game.native:
            print(self._say("terminal_languages"))
        print(self._say("terminal_help"), end="\n\n")
        self._lines(0, typed_too=True)
        while self._game.review is None:
            try:
                text = input("> ").strip("\ufeff \r\t")
            except EOFError, KeyboardInterrupt:
                text = "/quit"
            text = BARE_COMMANDS.get(text.lower(), text)
            if text.lower() == "/quit":
                print(f"\n{self._say('terminal_kept')}")
                return self._game
            try:
                self._act(text)
            except InputError as error:
                print(f"  {error}")
        self._game = self._school.finish(self._game.id)
        self._review()
        return self._game

    def _act(self, text: str) -> None:
        school, name = self._school, self._game.id
        commands: dict[str, Callable[[], object]] = {
            "": lambda: None,
            "/hint": self._ask,
            "/translate": self._translate,
            "/card": self._card,
            "/back": lambda: self._show(school.take_back(name), repeat=True),
        }
        if text.lower() in commands:
            commands[text.lower()]()
        elif text.startswith("/"):
            print(self._say("terminal_help"))
        else:
            self._show(school.write(name, text))

    def _show(self, reply: Reply, *, repeat: bool = False) -> None:
        known, self._game = len(self._game.lines), reply.game
        if repeat or reply.aside:
            print(f"{self._game.partner}: {self._game.lines[self._game.to_answer].text}")
            self._hint()
        else:
            self._lines(known)

    def _lines(self, first: int, *, typed_too: bool = False) -> None:
        game = self._game
        for line in game.lines[first:]:
            if line.source == "partner" or typed_too:
                print(f"{game.partner if line.source == 'partner' else game.board.name}: {line.text}")
            if not line.understood:
                print(f"  ({self._say('not_understood')})")
            self._remarks(line.remarks)
        self._hint()

    def _remarks(self, remarks: list[Remark]) -> None:
        if difference := next((remark.difference for remark in remarks if remark.corrected), None):
            print(f"  {self._say('better')}: " + "".join(BRACKETS[one.mark].format(one.text) for one in difference))
        for reason in dict.fromkeys(remark.reason for remark in remarks):
            print(f"  * {reason}")

    def _hint(self) -> None:
        if hint := self._game.hint:
            if hint.sentence:
                print(f"  {self._say('hint_say')}: {hint.sentence}")
            if hint.meaning:
                print(f"  {self._say('meaning' if hint.sentence else 'hint_express')}: {hint.meaning}")

    def _ask(self) -> None:
        self._game = self._school.ask_for_hint(self._game.id).game
        self._hint()

    def _translate(self) -> None:
        line = self._game.lines[self._game.to_answer]
        self._school.note_help(self._game.id, self._game.to_answer)
        print(f"  {line.translation or line.text}")

    def _card(self) -> None:
        say, board = self._say, self._game.board
        print(f"{say('you_are', name=board.name)} {say('goal', name=self._game.partner)}")
        for key, things in ("likes", board.likes), ("dislikes", board.dislikes):
            if things:
                print(f"{say(key)}: {', '.join(map(_named, things))}")
        self._calendar(board)

    def _calendar(self, board: Board) -> None:
        for day in board.days:
            weekday = self._say("weekdays").split()[datetime.date.fromisoformat(day.date).weekday()]
            print(f"  {weekday} {day.date}  {', '.join(map(self._block, day.blocks))}".rstrip())

    def _block(self, block: Block) -> str:
        what = block.event.words if block.event else f"[{self._say(block.mark)}]"
        hours = f"{block.time}-{block.end_time}"
        return f"{self._say('all_day') if hours == '00:00-24:00' else hours} {what}"

    def _review(self) -> None:
        say, game = self._say, self._game
        assert game.review
        print(f"\n{say(f'result_{game.review.result}')}")
        for check in game.review.checks:
            print(f"  {'+' if check.passed else '-'} {check.text}")
        print(say("clean_turns", clean=game.review.clean, turns=game.review.turns))
        print(f"\n{say('transcript')}")
        self._lines(0, typed_too=True)
        if game.review.practise:
            print(f"\n{say('to_practise')}")
        for card in game.review.practise:
            print(f"  {card.text}  ({card.prompt})")
        print(f"\n{say('next_level', level=self._school.standing(self._number).level)}")


def _named(thing: Thing) -> str:
    return thing.words if thing.words == thing.meaning else f"{thing.words} ({thing.meaning})"
