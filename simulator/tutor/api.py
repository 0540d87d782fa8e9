"""The HTTP interface. docs/tutor.md lists it."""

from pathlib import Path
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from personas.files import InputError
from simulator.tutor.guard import Guard
from simulator.tutor.lessons import Practised
from simulator.tutor.levels import LevelNumber
from simulator.tutor.records import Native
from simulator.tutor.school import School, Stale
from simulator.tutor.sound import TooLong, encoded
from simulator.tutor.store import NotFound
from simulator.tutor.texts import texts

STATIC = Path(__file__).with_name("static")
STATUS: dict[type, int] = {NotFound: 404, Stale: 409, TooLong: 413}
MAX_SPOKEN_CHARACTERS = 600


class Choices(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    language: Practised | None = None
    native: Native | None = None
    keep_audio: bool | None = None


class Enrolment(Choices):
    name: str


class Start(msgspec.Struct, forbid_unknown_fields=True):
    level: LevelNumber | None = None
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**53)] | None = None


class Words(msgspec.Struct, forbid_unknown_fields=True):
    text: str


class Grade(Words):
    remembered: bool


class Utterance(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(max_length=MAX_SPOKEN_CHARACTERS)]
    language: Practised
    speed: Annotated[float, msgspec.Meta(ge=0.5, le=1.5)] = 1.0


async def _bytes(request: Request) -> bytes:
    return await request.body()


Upload = Annotated[bytes, Depends(_bytes)]


def create_app(school: School, port: int) -> FastAPI:
    """The page and its interface, for a server that listens on this port of 127.0.0.1."""
    app = FastAPI(openapi_url=None)
    for routes in _general, _profiles, _games:
        app.include_router(routes(school), prefix="/api")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    app.add_exception_handler(InputError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_middleware(Guard, port=port)
    return app


def _general(school: School) -> APIRouter:
    router = APIRouter()

    @router.get("/texts/{native}")
    def interface_texts(native: Native) -> Response:
        return _json(texts(native).say)

    @router.get("/hearing/{language}")
    def hearing(language: Practised) -> Response:
        return _json(dict(zip(("state", "problem"), school.kits.hearing(language), strict=True)))

    @router.post("/hearing/{language}")
    def check_microphone(language: Practised, body: Upload) -> Response:
        return _json({"text": school.check_microphone(language, body)})

    @router.post("/speech")
    def speech(body: Upload) -> Response:
        said = _read(body, Utterance)
        return Response(
            encoded(school.mouth.samples(said.text, said.language, said.speed), "WAV"), media_type="audio/wav"
        )

    return router


def _profiles(school: School) -> APIRouter:
    router = APIRouter(prefix="/profiles")

    @router.get("")
    def profiles() -> Response:
        return _json([{"id": number, "name": profile.name} for number, profile in school.profiles().items()])

    @router.post("")
    def enrol(body: Upload) -> Response:
        return _json(school.enrol(**msgspec.structs.asdict(_read(body, Enrolment))))

    @router.get("/{number}")
    def standing(number: int) -> Response:
        return _json(school.standing(number))

    @router.patch("/{number}")
    def choose(number: int, body: Upload) -> Response:
        return _json(school.choose(number, **msgspec.structs.asdict(_read(body, Choices))))

    @router.delete("/{number}")
    def forget(number: int) -> Response:
        school.forget(number)
        return _json({})

    @router.put("/{number}/calendar")
    def load_calendar(number: int, body: Upload) -> Response:
        return _json(school.load_calendar(number, body))

    @router.delete("/{number}/calendar")
    def drop_calendar(number: int) -> Response:
        return _json(school.load_calendar(number, None))

    @router.post("/{number}/cards")
    def grade(number: int, body: Upload) -> Response:
        return _json(school.grade(number, **msgspec.structs.asdict(_read(body, Grade))))

    @router.get("/{number}/export")
    def export(number: int) -> Response:
        saving = {"Content-Disposition": 'attachment; filename="duologue-games.zip"'}
        return Response(school.export(number), media_type="application/zip", headers=saving)

    @router.post("/{number}/games")
    def start(number: int, body: Upload) -> Response:
        return _json(school.start(number, **msgspec.structs.asdict(_read(body, Start))))

    return router


def _games(school: School) -> APIRouter:
    router = APIRouter(prefix="/games/{name}")

    @router.get("")
    def look(name: str) -> Response:
        return _json(school.look(name))

    @router.post("/text")
    def write(name: str, body: Upload, revision: int | None = None) -> Response:
        return _json(school.write(name, _read(body, Words).text, revision))

    @router.post("/audio")
    def speak(name: str, body: Upload, revision: int | None = None) -> Response:
        return _json(school.speak(name, body, revision))

    @router.post("/correction")
    def correct(name: str, body: Upload, revision: int | None = None) -> Response:
        return _json(school.correct(name, _read(body, Words).text, revision))

    @router.post("/take-back")
    def take_back(name: str, revision: int | None = None) -> Response:
        return _json(school.take_back(name, revision))

    @router.post("/hint")
    def ask_for_hint(name: str, revision: int | None = None) -> Response:
        return _json(school.ask_for_hint(name, revision))

    @router.post("/help/{place}")
    def note_help(name: str, place: int) -> Response:
        school.note_help(name, place)
        return _json({})

    @router.post("/finish")
    def finish(name: str) -> Response:
        return _json(school.finish(name))

    return router


def _read[T](body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body or b"{}", type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"the request's body: {error}") from error


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return _json({"error": "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())}, 400)
    return _json({"error": str(error)}, STATUS.get(type(error), 400))
