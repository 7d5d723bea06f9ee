"""The phrases that say why a row got its label. Each is a noun phrase, which the push in log-odds follows."""

from collections.abc import Sequence

from selector.messages.base import Message


class NearRow(Message):
    template = "near {place} ({label})"
    place: Message
    label: str


class MeaningOf(Message):
    template = "the meaning of {column}"
    column: str


class LengthOf(Message):
    template = "the length of {column}"
    column: str


class EmptyCell(Message):
    template = "{column} is empty"
    column: str


# Conditions on one column, and their combination.


class Combination(Message):
    template = "{first} with {others:join: and }"
    first: Message
    others: Sequence[Message]


class Empty(Message):
    template = "{column} empty"
    column: str


class NotEmpty(Message):
    template = "{column} not empty"
    column: str


class OneOf(Message):
    template = "{subject} = {values:join: or }"
    subject: Message
    values: Sequence[Message]


class NoneOf(Message):
    template = "{subject} other than {values:join: or }"
    subject: Message
    values: Sequence[Message]


class Unusual(Message):
    template = "an unusual {subject}"
    subject: Message


class Rare(Message):
    template = "a rare {column}"
    column: str


class Under(Message):
    template = "{subject} under {high}"
    subject: Message
    high: Message


class AtLeast(Message):
    template = "{subject} {low} or more"
    subject: Message
    low: Message


class NumberRange(Message):
    template = "{subject} {low} to under {high}"
    subject: Message
    low: Message
    high: Message


class Before(Message):
    template = "{subject} before {high}"
    subject: Message
    high: Message


class OrLater(Message):
    template = "{subject} {low} or later"
    subject: Message
    low: Message


class TimeRange(Message):
    template = "{subject} {low} to before {high}"
    subject: Message
    low: Message
    high: Message


# What a condition is about, and the values that it names.


class MonthOf(Message):
    template = "the month of {column}"
    column: str


class WeekdayOf(Message):
    template = "the weekday of {column}"
    column: str


class HourOf(Message):
    template = "the hour of {column}"
    column: str


class EmptyValue(Message):
    template = "(empty)"


class RareValue(Message):
    template = "(rare)"


class January(Message):
    template = "January"


class February(Message):
    template = "February"


class March(Message):
    template = "March"


class April(Message):
    template = "April"


class May(Message):
    template = "May"


class June(Message):
    template = "June"


class July(Message):
    template = "July"


class August(Message):
    template = "August"


class September(Message):
    template = "September"


class October(Message):
    template = "October"


class November(Message):
    template = "November"


class December(Message):
    template = "December"


class Monday(Message):
    template = "Monday"


class Tuesday(Message):
    template = "Tuesday"


class Wednesday(Message):
    template = "Wednesday"


class Thursday(Message):
    template = "Thursday"


class Friday(Message):
    template = "Friday"


class Saturday(Message):
    template = "Saturday"


class Sunday(Message):
    template = "Sunday"


MONTHS = (January, February, March, April, May, June, July, August, September, October, November, December)
WEEKDAYS = (Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday)
