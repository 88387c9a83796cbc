"""What a cell of each known column says. A cell that says nothing of the kind raises NotUnderstood, with the cure."""

import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial

from hearwhy.core.errors import InputError, listed
from hearwhy.core.tasks import DDK_TRIALS, TASKS, find_trials, known_task
from hearwhy.core.text import number, spelling_key
from hearwhy.core.tier import Span


class NotUnderstood(InputError):
    """Its message tells how to write the cell."""


def _meanings[Value](names: dict[Value, str]) -> dict[str, Value]:
    return {spelling_key(name): value for value, several in names.items() for name in several.split()}


OLDEST = 125
SEX_SPELLINGS = _meanings(
    {
        "f": "f w female fem woman women girl weiblich frau mädchen femme féminin feminin fille mujer femenino "
        "femenina femmina femminile donna feminino mulher vrouw vrouwelijk kvinna kvinne kvinde nainen kobieta žena nő "
        "kad\u0131n ж жен женский женщина 여 여자 여성 女 女性 أنثى ♀",
        "m": "m male masc man men boy männlich maennlich mann junge homme masculin garçon hombre masculino varón "
        "maschio maschile uomo homem mannelijk mand mies mężczyzna muž férfi erkek м муж мужской мужчина 남 남자 남성 "
        "男 男性 ذكر ♂",
        "": "other others unknown o x u d divers diverse non-binary nonbinary nb intersex undisclosed unspecified "
        "missing unbekannt autre otro",
    }
)
VERDICTS = _meanings(
    {
        True: "yes y true t 1 right correct ja wahr richtig oui vrai sí si sim verdadero vero да 예 네 是 ✓ ✔",
        False: "no n false f 0 wrong incorrect nein falsch non faux não falso nee нет 아니오 아니요 否 ✗ ✘",
    }
)
YEARS_IN = _meanings(
    {
        1.0: "y yo y/o y.o yr yrs year years a j jahr jahre an ans año años anos anni jaar år лет года год 세 살 歳 岁",
        1 / 12: "mo mos mon mth mths month months monat monate mois mes meses mesi 개월",
        7 / 365.25: "wk wks week weeks woche wochen",
        1 / 365.25: "d day days tag tage",
    }
)
SECONDS_IN = _meanings({1.0: "s sec secs second seconds", 0.001: "ms msec", 60.0: "min", 3600.0: "h"})
SIDES = {"left": 1, "l": 1, "right": 2, "r": 2}
AMOUNT = r"(\d+(?:[.,]\d+)?) ?([^\d ,]+)[ ,]*"
TIME_OF_DAY = re.compile(r"[ ,t]+\d\d?:\d\d.*")
ORDERS = ("%d %m %Y", "%m %d %Y")
NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")


def parse_option[Value](name: str, given: object, parse: Callable[[str], Value]) -> Value | None:
    """An option that stands in for a cell is written as one."""
    if given is None or given == "":
        return None
    try:
        return parse(str(given))
    except NotUnderstood as cure:
        raise InputError(f"The {name} is '{given}'. {cure}") from None


def parse_sex(cell: str) -> str:
    """f or m, and nothing for somebody who is neither, or did not say."""
    key = spelling_key(cell)
    if key in ("prefer not to say", "do_not_wish_to_say", "not specified"):
        return ""
    key = key.removesuffix("_feminine").removesuffix("_masculine")  # Common Voice's
    if key not in SEX_SPELLINGS:
        raise NotUnderstood("Write f, m or other.")
    return SEX_SPELLINGS[key]


def sex_parser(column: Iterable[str]) -> Callable[[str], str]:
    """Beside F, an H is homme. Beside an H, an M may be mujer."""
    initials = set(map(spelling_key, column))

    def parse(cell: str) -> str:
        key = spelling_key(cell)
        if key == "h" and "f" in initials and "m" not in initials:
            return "m"
        if key == "m" and "h" in initials:
            raise NotUnderstood("Beside H, M could be either sex. Write female or male.")
        return parse_sex(cell)

    return parse


def parse_age(cell: str) -> float:
    """In years."""
    text = spelling_key(cell).removesuffix(" old")
    years = number(text)
    if clinical := re.fullmatch(r"(\d+)[;:] ?(?:(0?\d|1[01])(?:[.;](\d\d?))?)?", text):  # years;months.days
        whole, months, days = (int(part or 0) for part in clinical.groups())
        years = whole + months / 12 + days / 365.25
    elif years is None:
        # Alone, `64 m` may be a man of 64.
        years = _sum_of_amounts(re.sub(r"(y.*\d ?)m$", r"\1mo", text), YEARS_IN)
    if years is None or not 0 <= years <= OLDEST:
        raise NotUnderstood("Write the age at the recording in years, such as 64, 64;3 or 0.02 for a baby of one week.")
    return years


def parse_date(cell: str, orders: Sequence[str] = ORDERS) -> datetime.date:
    """`orders` are the ways in which a date with the year last may be meant."""
    readings = _dates_in(cell, orders)
    if len(readings) != 1:
        doubt = "The day and the month could be either way round. " if readings else ""
        raise NotUnderstood(f"{doubt}Write the year first, as 2026-03-31.")
    return readings.pop()


def date_parser(column: Iterable[str]) -> Callable[[str], datetime.date]:
    """A 31/03/2026 in the column tells how its 02/04/2026 is meant."""
    dates = [cell for cell in set(column) if _dates_in(cell, ORDERS)]
    fitting = [order for order in ORDERS if all(_dates_in(cell, [order]) for cell in dates)]
    return cache(partial(parse_date, orders=fitting or ORDERS))


def _dates_in(cell: str, orders: Sequence[str]) -> set[datetime.date]:
    with suppress(ValueError):
        return {datetime.datetime.fromisoformat(cell.strip()).date()}
    text = TIME_OF_DAY.sub("", spelling_key(cell))
    words = " ".join(re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)))
    if "." in text:  # with full stops, the day comes first
        orders = ORDERS[:1]
    readings = set()
    for form in ("%Y %m %d", *NAMED_MONTHS, *orders):
        with suppress(ValueError):
            readings.add(datetime.datetime.strptime(words, form).date())
    return readings


def looks_like_date(cell: str) -> bool:
    return bool(re.search(r"(19|20)\d\d|\d+[-./]\w+[-./]\d+", cell))


def parse_seconds(cell: str) -> float:
    """Also `1:12.5`, `1500 ms`, and the `0 days 00:00:01.5` of pandas and audformat."""
    text = spelling_key(cell)
    days = 0
    if counted := re.fullmatch(r"(\d+) days?,? (.*:.*)", text):
        days = int(counted[1])
        text = counted[2]
    parts = [number(part) for part in text.split(":")]
    values = [part for part in parts if part is not None and part >= 0]
    if len(values) == len(parts) <= 3:
        return 86_400 * days + sum(value * 60**place for place, value in enumerate(reversed(values)))
    total = _sum_of_amounts(text, SECONDS_IN)
    if total is None:
        raise NotUnderstood("Write seconds from the file's start, such as 12.5 or 0:01:12.5.")
    return total


def parse_spans(cell: str) -> tuple[Span, ...]:
    cure = "Write each span in seconds with its start first, as 0-1.5; 4-5."
    spans = []
    for part in filter(str.strip, re.split(r"[;|\n]|, ", cell)):
        edges = re.split(r"(?<!\de)[-–−—]| to ", part)
        try:
            start, end = map(parse_seconds, edges)
        except ValueError:
            raise NotUnderstood(cure) from None
        if end <= start:
            raise NotUnderstood(cure)
        spans.append(Span(start, end))
    return tuple(spans)


def parse_channel(cell: str) -> int:
    value = SIDES.get(spelling_key(cell)) or number(cell)
    if not value or value < 1 or value % 1:
        raise NotUnderstood("Write 1 for the first channel and 2 for the second, or left or right.")
    return int(value)


def parse_decibels(cell: str) -> float:
    value = number(re.sub(r"db ?\(?(spl)?\)?$", "", spelling_key(cell)))
    if value is None:
        raise NotUnderstood("Write the sound pressure level in dB, such as 94.")
    return value


def parse_rating(cell: str) -> float:
    value = number(re.sub(r"(/| of | out of ) ?5$", "", spelling_key(cell)))
    if value is None:
        raise NotUnderstood("Write a rating from 1 (least) to 5.")
    return value


def parse_task(cell: str) -> str:
    task = known_task(cell)
    if not task:
        raise NotUnderstood(f"Write one of {listed(TASKS, most=20)}.")
    return task


def parse_trials(cell: str) -> tuple[str, ...]:
    try:
        return find_trials(cell.replace("|", ","))
    except InputError:
        raise NotUnderstood(f"Name each DDK trial in its order, such as {','.join(DDK_TRIALS)}.") from None


def parse_yes_or_no(cell: str) -> bool:
    key = re.sub(r"(?<=^[01])[.,]0+$", "", spelling_key(cell))
    if key not in VERDICTS:
        raise NotUnderstood("Write yes or no.")
    return VERDICTS[key]


def _sum_of_amounts(text: str, units: dict[str, float]) -> float | None:
    """Of text such as `2 years 3 months`."""
    if len(text) > 40 or not re.fullmatch(f"(?:{AMOUNT})+", text):
        return None
    total = 0.0
    for amount, unit in re.findall(AMOUNT, text):
        if unit.rstrip(".") not in units:
            return None
        total += float(amount.replace(",", ".")) * units[unit.rstrip(".")]
    return total
