"""From what was said about a day to dates on the calendar. Weeks begin on Monday."""

import calendar
from datetime import date, timedelta

from dialogue_manager.language.times.schema import Fields

MONTH = 30  # the `unit` that stands for a calendar month
FAR_DAYS = 7  # once talk is about a day this far ahead, a bare weekday belongs to that day's week
SATURDAY = 5

# For each value of `portion`, the first and last day, counting from 0: the start, the middle, the end and the last day.
_OF_WEEK = ((0, 1), (1, 3), (3, 6), (6, 6))
_OF_MONTH = ((0, 9), (10, 19), (20, 30), (30, 30))

NAMED_DAY = frozenset({"offset", "weekday", "day", "same_day"})
DAY_FIELDS = NAMED_DAY | {"month", "week", "weekend", "months", "unit"}

Days = tuple[date, date | None]


def resolve_days(said: Fields, today: date, discussed: date | None, past: bool) -> list[Days]:
    """The dates or ranges that may be meant, likeliest first; none if the calendar has no such day."""
    try:
        if "unit" in said:
            return [(_shifted(day, said), None) for day in _origins(said, today, discussed, past)]
        if NAMED_DAY.isdisjoint(said):
            return _period(said, today, past)
        return [(day, None) for day in dict.fromkeys(_single(said, today, discussed, past))]
    except ValueError, OverflowError:
        return []


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def _single(said: Fields, today: date, discussed: date | None, past: bool) -> list[date]:
    if "day" in said:
        return _numbered(said, today, past)
    if "offset" in said:
        return [today + timedelta(said["offset"])]
    if "same_day" in said:
        return [discussed + timedelta(7 * said.get("week", 0))] if discussed else []
    if "nth" in said:
        return _nth_weekday(said, today, past)
    return _weekday(said, today, discussed, past)


def _weekday(said: Fields, today: date, discussed: date | None, past: bool) -> list[date]:
    weekday, week = said["weekday"], timedelta(7)
    this = monday_of(today) + timedelta(weekday)
    coming = this if this > today else this + week
    latest = this if this < today else this - week
    if "week" in said:
        return [this + week * said["week"]]
    if "count" in said:  # two Mondays from now
        return [coming + week * (said["count"] - 1)]
    match said.get("which"):
        case -1:
            return [latest, this - week]
        case 0:
            return [this if past or this >= today else coming]
        case 1:
            return [this + week, coming]
        case 2:
            return [coming]
    if past:
        return [latest]
    nearest = [coming, today] if this == today else [coming]
    if discussed and (discussed - today).days >= FAR_DAYS:
        return [monday_of(discussed) + timedelta(weekday), *nearest]
    return nearest


def _numbered(said: Fields, today: date, past: bool) -> list[date]:
    """The nearest day with this number, in the month and year if they were said."""
    day, step = said["day"], -1 if past else 1
    if "months" in said:
        return [_month_start(today, said["months"]).replace(day=day)]
    if "month" in said and "year" in said:
        return [date(_year(said), said["month"], day)]
    for count in range(9 if "month" in said else 3):  # 29 February may be eight years away
        first = (
            date(today.year + count * step, said["month"], 1) if "month" in said else _month_start(today, count * step)
        )
        if day <= _length(first) and ((found := first.replace(day=day)) - today).days * step >= 0:
            return [found]
    return []


def _nth_weekday(said: Fields, today: date, past: bool) -> list[date]:
    first = _named_month(said, today, past)
    days = [first + timedelta(n) for n in range((said["weekday"] - first.weekday()) % 7, _length(first), 7)]
    days = days[-1:] if said["nth"] < 0 else days[said["nth"] - 1 : said["nth"]]
    if days and days[0] < today and not past and said.keys().isdisjoint(("month", "months")):
        return _nth_weekday(said | {"months": 1}, today, past)
    return days


def _period(said: Fields, today: date, past: bool) -> list[Days]:
    if "week" in said or "weekend" in said:
        monday = monday_of(today) + timedelta(7 * said.get("week", -1 if past else 0))
        first, last = monday + timedelta(SATURDAY * ("weekend" in said)), monday + timedelta(6)
        portions = _OF_WEEK
    else:
        first = _named_month(said, today, past)
        last, portions = first.replace(day=_length(first)), _OF_MONTH
    length = (last - first).days
    if "portion" in said:
        first, last = (first + timedelta(min(days, length)) for days in portions[said["portion"]])
    elif "nth" in said:  # the second week of May
        start = length - 6 if said["nth"] < 0 else min(7 * said["nth"] - 7, length)
        first, last = first + timedelta(start), first + timedelta(min(start + 6, length))
    if last < today and not past and not said.keys().isdisjoint(("portion", "nth")) and (later := _next(said, today)):
        return _period(later, today, past)
    if first <= today <= last:
        first, last = (first, today) if past else (today, last)
    return [(first, last if last > first else None)]


def _next(said: Fields, today: date) -> Fields | None:
    """The next period of this name: once it has gone by, "the start of the month" is the next month's."""
    if "which" in said:  # but not "the start of this month"
        return None
    if "month" in said:
        return None if "year" in said else said | {"year": today.year + 1}
    return next((said | {name: 1} for name in ("week", "months") if said.get(name) == 0), None)


def _origins(said: Fields, today: date, discussed: date | None, past: bool) -> list[date]:
    """The day that "two days after" or "in a week" is counted from."""
    if not NAMED_DAY.isdisjoint(said):
        return _single({name: value for name, value in said.items() if name != "count"}, today, discussed, past)[:1]
    return [discussed if discussed and "leans" in said else today]


def _shifted(day: date, said: Fields) -> date:
    count, sign = said.get("count", 1), said.get("sign", 1)
    if said["unit"] == MONTH:
        first = _month_start(day, count * sign)
        return first.replace(day=min(day.day, _length(first)))
    if "working" not in said:
        return day + timedelta(count * sign * said["unit"])
    while count and sign:
        day += timedelta(sign)
        count -= day.weekday() < SATURDAY
    return day


def _named_month(said: Fields, today: date, past: bool) -> date:
    if "month" not in said:
        return _month_start(today, said.get("months", 0))
    if "year" in said:
        return date(_year(said), said["month"], 1)
    ahead = said["month"] - today.month
    return _month_start(today, -(-ahead % 12) if past else ahead % 12)


def _month_start(day: date, months_later: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)


def _length(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1]


def _year(said: Fields) -> int:
    return said["year"] + 2000 * (said["year"] < 100)
