import datetime
from random import Random

import pytest

import simulator
from dialogue_manager.language.pack import load_pack
from personas.calendar import Calendar, Event
from personas.files import InputError
from personas.reading import bundled_names, read_persona
from personas.sampling import PersonaSampler

TODAY = datetime.date(2027, 3, 22)  # a Monday; Europe's clocks go forward on the Sunday
WORLD = load_pack("en").world
NINE = "DTSTART;TZID=Europe/Rome:20270322T091000\nDTEND;TZID=Europe/Rome:20270322T094500"


def ics(folder, *events, prefix=""):
    body = "".join(f"BEGIN:VEVENT\n{'' if 'UID' in e else f'UID:{n}'}\n{e}\nEND:VEVENT\n" for n, e in enumerate(events))
    path = folder / "mine.ics"
    text = f"{prefix}BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n".replace("\n\n", "\n")
    path.write_bytes(text.replace("\n", "\r\n").encode())
    return path


def busy(path, timezone="UTC", **options):
    view = simulator.show_persona(path, today=TODAY, timezone=timezone, **options)
    return [f"{one.start:%d %H:%M} {one.end:%d %H:%M}" for one in view.busy]


def toml(folder, text):
    path = folder / "me.toml"
    path.write_text(f'name = "Me"\nlikes = ["Tennis"]\n{text}')
    return path


@pytest.mark.parametrize("end", [b"\r", b"\n", b"  \r\n", b"\r\r\n"])
def test_a_calendars_lines_may_end_in_any_way(tmp_path, end):
    path = ics(tmp_path, f"{NINE}\nRRULE:FREQ=WEEKLY;BYDAY=MO")
    path.write_bytes(path.read_bytes().replace(b"\r\n", end).replace(b"WEEKLY", b"WEE%b KLY" % end.lstrip(b" ")))
    assert busy(path) == ["22 08:10 22 08:45", "29 07:10 29 07:45"]


def test_recurrence_keeps_local_time_and_honours_exceptions(tmp_path):
    path = ics(
        tmp_path,
        f"UID:a\n{NINE}\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE\nEXDATE;TZID=Europe/Rome:20270324T091000",
        "UID:a\nRECURRENCE-ID;TZID=Europe/Rome:20270331T091000\nDTSTART:20270401T120000Z\nDURATION:PT20M",
        prefix="\ufeff",
    )
    assert busy(path) == ["22 08:10 22 08:45", "29 07:10 29 07:45", "01 12:00 01 12:20"]
    assert busy(path, "asia/tokyo", days=1) == ["22 17:10 22 17:45"]


def test_free_and_cancelled_events_do_not_block_and_whole_days_do(tmp_path):
    days = "DTSTART;VALUE=DATE:20270325\nDTEND;VALUE=DATE:20270327"
    path = ics(tmp_path, f"{NINE}\nTRANSP:TRANSPARENT", f"{NINE}\nSTATUS:cancelled", days)
    assert busy(path, "America/Denver") == ["25 00:00 27 00:00"]
    assert read_persona(path, WORLD, TODAY).events == [Event("busy", "2027-03-25", end_date="2027-03-26")]


@pytest.mark.parametrize(
    ("zone", "expected"),
    [("(GMT+10:00) Canberra, Melbourne, Sydney", "23 01:00"), ("(UTC-05:00) Eastern Time (US & Canada)", "23 16:00")],
)
def test_outlook_zone_names(tmp_path, zone, expected):
    assert busy(ics(tmp_path, f'DTSTART;TZID="{zone}":20270323T120000\nDURATION:PT1H'))[0].startswith(expected)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (f"{NINE}\nRRULE:FREQ=SECONDLY", "FREQ=SECONDLY"),
        (f"{NINE}\nRRULE:FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        (f"{NINE}\nRRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "matches no day"),
        ("DTSTART:18000101T090000Z\nRRULE:FREQ=HOURLY", "limit"),
        (f"{NINE}\nRRULE:FREQ=DAILY;BYHOUR=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20"
         f";BYMINUTE={','.join(map(str, range(60)))};BYSECOND={','.join(map(str, range(60)))}", "limit"),
        ("DTSTART:20200101T090000Z\nDURATION:P9000D\nRRULE:FREQ=HOURLY", "limit"),
        ("DTSTART;TZID=Mars/Olympus:20270322T090000", "Mars/Olympus"),
        ("DTSTART:soon", "DTSTART"),
        ("SUMMARY:undated", "DTSTART"),
    ],
)  # fmt: skip
def test_bad_and_hostile_events_are_refused(tmp_path, event, cause):
    with pytest.raises(InputError, match=f"mine.ics.*{cause}"):
        busy(ics(tmp_path, event))


@pytest.mark.parametrize("content", [b"", b"hello", b"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270322T090000Z\n"])
def test_a_file_that_is_no_calendar_is_refused(tmp_path, content):
    (tmp_path / "a.ics").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.ics"):
        busy(tmp_path / "a.ics")


def test_a_calendar_is_read_once_and_its_titles_stay_out_of_the_corpus(tmp_path, monkeypatch):
    from personas import icalendar_file

    reads, read = [], icalendar_file.read_busy
    monkeypatch.setattr(icalendar_file, "read_busy", lambda *arguments: reads.append(1) or read(*arguments))
    ics(tmp_path, "SUMMARY:Secret\nDTSTART:20260101T080000\nDTEND:20260101T171000\nRRULE:FREQ=DAILY")
    for number, persona in enumerate([tmp_path / "mine.ics", toml(tmp_path, 'calendar = "mine.ics"')], 1):
        folder = simulator.simulate(30, tmp_path / str(number), user_persona=persona).folder
        held = [dialogue.outcome["appointments"]["user"] for dialogue in simulator.Log(folder)]
        assert len(reads) == number
        assert any(held) and all(one["time"] >= "17:10" for one in held if one)
        assert not any("secret" in path.read_text().lower() for path in folder.iterdir())


def test_toml_events_are_exact_and_drawn(tmp_path):
    events = """events = [
      { event = "Work", every = "Tuesdays", time = "9:10", end_time = "5pm" },
      { event = "party", day = 4, days = 2, time = "22:00", end_time = "01:00" },
    ]"""
    path = toml(tmp_path, events)
    assert busy(path, days=7) == ["23 09:10 23 17:00", "26 22:00 27 01:00"]
    drawing = str(simulator.show_persona(path, today=TODAY))
    assert f"Tue 23 Mar  {'·' * 18}{'█' * 16}{'·' * 14}  work 09:10-17:00" in drawing


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('dislikes = ["tenis"]', "'tenis' is not one of tennis"),
        ('dislikes = ["tennis"]', "both likes and dislikes"),
        ("traits = { patience = 2 }", r"traits, patience must be a number \(at least 0 and at most 1\), not 2"),
        ('dislike = ["golf"]', "there is no field 'dislike'; choose from dislikes"),
        ("events = [{ day = 1 }]", "event 1: event is missing"),
        ('timezone = "Mars"', "not a time zone"),
        ('events = [{ event = "work", date = "3/4/27" }]', "event 1"),
        ('events = [{ event = "work", day = 1, time = "10:00", end_time = "9:00" }]', "ends at"),
    ],
)
def test_bad_personas_name_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"me.toml.*{cause}"):
        read_persona(toml(tmp_path, text), WORLD, TODAY)


def test_bundled_and_sampled_personas_are_coherent():
    sampler = PersonaSampler(WORLD)
    sampled = [sampler.sample(Random(seed), TODAY) for seed in range(100)]
    assert sampled[7] == sampler.sample(Random(7), TODAY) != sampled[8]
    for persona in sampled + [read_persona(name, WORLD, TODAY) for name in bundled_names()]:
        assert persona.likes and persona.events and not set(persona.likes) & set(persona.dislikes)
        calendar = Calendar(persona.events)
        assert not any(calendar.is_free(event.date, event.time or "12:00", 1) for event in persona.events)
