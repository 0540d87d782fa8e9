import datetime
from random import Random

import pytest

from personas.dates import AmbiguousDate, date_of, time_of

PLAIN = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT23:30:00-05:00", "%d %B %Y", "%A, %b %d, %Y", "%d-%b-%y")
NUMERIC = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%y", "%y-%m-%d")


def some_days():
    rng = Random(0)
    return [datetime.date(2001, 1, 1) + datetime.timedelta(rng.randrange(14_000)) for _ in range(100)]


def test_plain_spellings_give_back_their_day():
    assert all(date_of(day.strftime(layout)) == day for day in some_days() for layout in PLAIN)


@pytest.mark.parametrize("layout", NUMERIC)
def test_numbers_in_any_order_are_never_misread(layout):
    for day in some_days():
        try:
            assert date_of(day.strftime(layout)) == day
        except AmbiguousDate:
            assert day.day <= 12 or "%y" in layout


def test_an_order_settles_day_and_month():
    assert (date_of("01/02/27", "dmy").month, date_of("01/02/27", "mdy").month) == (2, 1)


@pytest.mark.parametrize("text", ["", "Friday", "March 2027", "Friday March 2027", "1 March", "2027-13-01", "46460"])
def test_part_of_a_date_is_no_date(text):
    with pytest.raises(ValueError, match="is not a date"):
        date_of(text)


@pytest.mark.parametrize(
    "text",
    ["March 14-16", "14/15 March", "14 and 15 March", "March 14-16 2027", "14 March at 10", "March 2027 at 10",
     "2027-03-14 - 2027-03-16"],
)  # fmt: skip
def test_a_range_or_an_hour_is_not_taken_for_a_missing_part(text):
    with pytest.raises(ValueError, match="is not a date"):
        date_of(text)


@pytest.mark.parametrize(
    "text",
    ["14th of March, 2027", "Sun. Mar. 14 2027", "14MAR2027", "14. 3. 2027", "14 Mar 27", "2027 March 14",
     "3/14/2027 9:00:00 AM", "March 14, 2027 at 3pm"],
)  # fmt: skip
def test_other_spellings_of_one_day(text):
    assert date_of(text) == datetime.date(2027, 3, 14)


def test_a_date_that_contradicts_the_order_is_refused():
    assert date_of("2027-03-14", "dmy") == date_of("14 March 2027", "mdy") == date_of("14/03/2027", "dmy")
    for text, order in ("14/03/2027", "mdy"), ("3/14/27", "dmy"):
        with pytest.raises(ValueError, match=f"in the order {order}"):
            date_of(text, order)


def test_times_agree_with_strftime():
    for minute in range(0, 24 * 60, 25):
        time = datetime.time(*divmod(minute, 60))
        assert {time_of(time.strftime(layout)) for layout in ("%H.%M", "%I:%M %p", "%H:%M:%S")} == {f"{time:%H:%M}"}
