import datetime
import random

import pytest

from dialogue_manager.acts import Act
from dialogue_manager.focus import Focus
from dialogue_manager.language.times import Times, merge
from dialogue_manager.language.tokens import PACKS, tokenize
from personas.files import InputError

TIMES = {language: Times.load(PACKS / language / "times.toml") for language in ("en", "es", "it")}
WEDNESDAY = Focus(datetime.date(2027, 3, 3))

# Each line is a sentence and its expressions, parted by ";". Dates in 2027 leave out the year; ">" marks an end.
ENGLISH = """
Friday at three in the afternoon = 03-05 15:00
Monday, March 8th = 03-08
not Monday, Tuesday = 03-08; 03-09
not tomorrow, Friday = 03-04; 03-05
tomorrow, Thursday = 03-04
Monday or Tuesday at 3 = 03-08; 03-09 15:00
at two, three or four = 14:00; 15:00; 16:00
I am free in Monday = 03-08
tommorow or wensday = 03-04; 03-10
firday evning = 03-05 evening
Friday's fine = 03-05
next Friday = 03-12
this coming Monday = 03-08
next week on Tuesday = 03-09
Tuesday of next week = 03-09
the Tuesday after next = 03-16
last Sunday = 02-28
the day after tomorrow = 03-05
the day before yesterday = 03-01
3 days from Friday = 03-08
a week from tomorrow = 03-11
in a fortnight = 03-17
in three working days = 03-08
two days ago = 03-01
the first Friday of next month = 04-02
the last Monday in May = 05-31
on the 2nd = 04-02
the first Monday = 04-05
the 31st of next month =
the eighteenth of next month = 04-18
Wed, 10 of Mar = 03-10
May twenty-first = 05-21
Jan-1 = 2028-01-01
15 June 2028 = 2028-06-15
February 29 = 2028-02-29
February 30 =
2027-04-01 = 04-01
back on 4/22 = 04-22
back on 22/04 = 04-22
back on 4 / 22 = 04-22
back on 4 -22 = 04-22
on sat = 03-06
this weekend = 03-06 >03-07
next week = 03-08 >03-14
early next week = 03-08 >03-09
at the end of the month = 03-21 >03-31
the start of the month = 03-03 >03-10
the start of the week = 03-08 >03-09
the start of this week = 03-01 >03-02
the end of last month = 02-21 >02-28
early last week = 02-22 >02-23
mid February = 2028-02-11 >2028-02-20
the last day of next month = 04-30
the last week of April = 04-24 >04-30
the start of the week = 03-08 >03-09
a week on Monday = 03-15
on Christmas Eve = 12-24
Merry Christmas =
tomorrow pm = 03-04 afternoon
from 9-11am = 09:00 >11:00
at 9-20 am = 09:20
make that four in the evening = 16:00
but no one is there =
about two or three weeks =
from Monday to Wednesday = 03-08 >03-10
Monday through Wednesday next week = 03-08 >03-10
from the 30th to the 2nd of April = 03-30 >04-02
March 8-10 = 03-08 >03-10
move it from Monday to Tuesday = 03-08; 03-09
from two to four on Monday = 03-08 14:00 >16:00
from ten to twelve = 10:00 >12:00
nine to five = 09:00 >17:00
11-1pm = 11:00 >13:00
2pm-4:30pm = 14:00 >16:30
between 9 and 11 = 09:00 >11:00
busy until four = >16:00
at ten to four = 15:50
a quarter to 12 in the morning = 11:45
half past 8pm = 20:30
half seven tonight = 03-03 19:30
at 330 = 15:30
at 3-30 = 15:30
3.30 p.m. = 15:30
at 7p = 19:00
at 07:00 = 07:00
at nine oh five = 09:05
noon tomorrow = 03-04 12:00
12 midnight = 00:00
eleven-ish = 11:00
Three works for me = 15:00
how about four? = 16:00
Friday 4? = 03-05 16:00
see you tonight = 03-03 evening
at 25:00 or 9:75 =
May I have one moment, just a second? =
Good morning! I sat down in the sun. =
a table for two people, at two places =
that one is fine, the second one too =
call 555-1234, 555-12-30 or 07700 900123 =
it takes about two hours, two to four people =
you may 2 times =
I have two =
there's one at the park =
One? = 13:00
for the first time =
my money is in the fridge, a warning =
tomorrow one of my friends is here = 03-04
"""
SPANISH = """
a finales de abril = 04-21 >04-30
de hoy en ocho = 03-10
el sábado noche = 03-06 evening
mañana por la mañana = 03-04 morning
por la mañana = morning
manana a las 9 de la manana = 03-04 09:00
pasado mañana = 03-05
esta tarde a las cinco = 03-03 17:00
anoche = 03-02 evening
el viernes 5 a las tres y media = 03-05 15:30
el viernes a las 5 = 03-05 17:00
el lunes no, el martes = 03-08; 03-09
el miercols = 03-10
el lunes que viene = 03-08
el martes de la próxima semana = 03-09
el primer viernes de julio = 07-02
el primero de abril = 04-01
el treinta y uno = 03-31
mayo veintiuno = 05-21
12 de enero de 2028 = 2028-01-12
el 22/4 = 04-22
dentro de dos semanas = 03-17
hace tres días = 02-28
el fin de semana = 03-06 >03-07
del 8 al 10 de marzo = 03-08 >03-10
de lunes a miércoles = 03-08 >03-10
de dos a cuatro = 14:00 >16:00
entre las dos y las cuatro = 14:00 >16:00
a la una menos cuarto = 12:45
a las ocho y diez de la noche = 20:10
un cuarto para las cuatro = 15:45
faltan 3 minutos para las ocho = 19:57
a las 15 horas = 15:00
al mediodía = 12:00
a las tres de mañana = 03-04 15:00
a las doce del mediodía = 12:00
hasta mañana = 03-04
buenas tardes, es muy tarde, un momento =
somos dos personas y una amiga =
¿vienes a comer una manzana? =
las dos cosas, el segundo piso =
"""
ITALIAN = """
a metà aprile = 04-11 >04-20
a ferragosto = 08-15
domani mattina = 03-04 morning
domattina alle otto = 03-04 08:00
stasera alle nove e mezza = 03-03 21:30
venerdi' alle 3 = 03-05 15:00
venerdì cinque alle sei = 03-05 18:00
non lunedì, martedì = 03-08; 03-09
non alle tre, alle quattro = 15:00; 16:00
mercoldi = 03-10
l'altro ieri = 03-01
l'8 marzo = 03-08
l'undici = 03-11
il 1° aprile = 04-01
il sei maggio = 05-06
martedì della prossima settimana = 03-09
fra tre giorni = 03-06
due settimane fa = 02-17
questo fine settimana = 03-06 >03-07
dall'8 al 10 marzo = 03-08 >03-10
da lunedì a mercoledì = 03-08 >03-10
dalle due alle quattro = 14:00 >16:00
dall'una alle tre = 13:00 >15:00
fino alle quattro = >16:00
alle quattro meno un quarto = 15:45
alle 15,30 = 15:30
ore 18 = 18:00
all'1 di notte = 01:00
a mezzogiorno e mezzo = 12:30
sei libero domani? = 03-04
domani sei a casa? = 03-04
buona sera, dove sei? un secondo =
le due cose, per la prima volta =
ciao Martina, ciao Domenico =
"""


def brief(slots):
    order = ("date", "end_date", "part", "time", "end_time")
    return " ".join(">" * name.startswith("end") + slots[name].removeprefix("2027-") for name in order if name in slots)


def read(text, focus=WEDNESDAY, language="en", **manner):
    return "; ".join(brief(when.readings[0]) for when in TIMES[language].find(tokenize(text), focus, **manner))


@pytest.mark.parametrize(
    ("language", "line"),
    [
        (language, line)
        for language, lines in (("en", ENGLISH), ("es", SPANISH), ("it", ITALIAN))
        for line in lines.strip().splitlines()
    ],
)
def test_sentences(language, line):
    text, _, expected = line.partition(" =")
    assert read(text, language=language) == expected.strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("that day", "03-16"),
        ("the day after", "03-17"),
        ("the day before at the same time", "03-15 20:00"),
        ("a week later", "03-23"),
        ("and Thursday?", "03-18"),
        ("at nine", "21:00"),
        ("tomorrow at nine", "03-04 09:00"),
    ],
)
def test_references_lean_on_the_focus(text, expected):
    assert read(text, Focus(WEDNESDAY.today, "2027-03-16", time="20:00")) == expected


def test_a_reference_to_nothing_gives_nothing():
    assert read("that day, same time") == ""


def test_the_past_lies_behind():
    assert read("on Monday, or the 27th", past=True) == "03-01; 02-27"


def test_an_ambiguous_number_keeps_both_readings_and_the_question_orders_them():
    def readings(focus):
        (when,) = TIMES["es"].find(tokenize("dos a cuatro"), focus)
        return [brief(slots) for slots in when.readings]

    assert readings(WEDNESDAY) == ["14:00 >16:00", "04-02 >04-04"]
    assert readings(WEDNESDAY.after([Act("request-suggestion", {"topic": "date"})]))[0] == "04-02 >04-04"


def test_an_expression_includes_its_preposition():
    tokens = tokenize("I am free on Friday at three, I think")
    assert [tokens[when.start : when.end] for when in TIMES["en"].find(tokens, WEDNESDAY)] == [tokens[3:7]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the 9th is good, at nine if it can be in the evening", "03-09 21:00"),
        ("Monday, sorry, Tuesday", "03-09"),
        ("Tuesday, as I am free next week", "03-09"),
    ],
)
def test_merge_joins_scattered_pieces(text, expected):
    assert brief(merge(TIMES["en"].find(tokenize(text), WEDNESDAY))) == expected


@pytest.mark.parametrize(("language", "lines"), [("en", ENGLISH), ("es", SPANISH), ("it", ITALIAN)], ids=list(TIMES))
def test_any_jumble_gives_valid_slots_in_order(language, lines):
    rng, vocabulary = random.Random(0), [*tokenize(lines), "0", "24", "9" * 50, "٣", ""]
    for _ in range(3000):
        tokens = rng.choices(vocabulary, k=8)
        focus = Focus(WEDNESDAY.today, rng.choice([None, "2027-03-20"]), time=rng.choice([None, "09:00"]))
        end = 0
        for when in TIMES[language].find(tokens, focus, past=rng.random() < 0.3):
            assert end <= when.start < when.end <= len(tokens), tokens
            end = when.end
            for slots in when.readings:
                assert slots and not {"part", "time"} <= slots.keys(), tokens
                assert slots.get("end_date", "9") > slots.get("date", ""), tokens
                for name in slots.keys() - {"part"}:
                    (datetime.date if "date" in name else datetime.time).fromisoformat(slots[name])


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("<weekday> after next", "<wekday> after next", "<wekday> names no class"),
        ("<weekday> after next", "<weekday> (after next", "brackets"),
        ("set = { week = 2 }", "set = { weak = 2 }", "cannot set weak"),
        ("in the {part}", "in the {prat}", "neither a phrase nor a fact"),
        ("in the {part}", "in the {in}", "made of itself"),
        ('"{day.from}", when = { dates = 2', '"{day.from}", when = { dates = 3', "do not cover"),
    ],
)
def test_a_faulty_file_is_refused_on_loading(tmp_path, right, wrong, message):
    path = tmp_path / "times.toml"
    path.write_text((PACKS / "en" / "times.toml").read_text("utf-8").replace(right, wrong), "utf-8")
    with pytest.raises(InputError, match=rf"times\.toml: .*{message}"):
        Times.load(path)
