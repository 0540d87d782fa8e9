"""The day that a command takes as today."""

import datetime

from personas.dates import date_of
from personas.files import InputError


def day_of(today: datetime.date | str | None, zone: datetime.tzinfo | None = None) -> datetime.date:
    """The date given or, for None, the present one."""
    try:
        return datetime.datetime.now(zone).date() if today is None else date_of(str(today))
    except ValueError as error:
        raise InputError(f"today: {error}") from error
