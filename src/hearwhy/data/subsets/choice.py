"""The rows that a user picks, and the classes that they keep, drop or merge."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from hearwhy.core.errors import InputError, unknown
from hearwhy.core.outcome import class_key
from hearwhy.core.recording import Corpus, Recording
from hearwhy.core.text import number, tidy
from hearwhy.data.columns import find_column

Key = str | float
CONDITION = re.compile(r"\s*([^<>=!]+?)\s*(<=|>=|<|>|!=|==?)(.*)", re.DOTALL)
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class OneOf:
    """`column` holds one of the `values`, or with `is_negated` none of them."""

    column: str
    values: frozenset[Key]
    is_negated: bool

    def holds(self, recording: Recording) -> bool:
        return self.values.isdisjoint(map(class_key, _spellings(recording, self.column))) == self.is_negated


@dataclass(frozen=True)
class Bound:
    """A row without a number meets none."""

    column: str
    sign: str
    limit: float

    def holds(self, recording: Recording) -> bool:
        value = recording.age if self.column == "age" else number(_spellings(recording, self.column)[0])
        return value is not None and bool(COMPARISONS[self.sign](value, self.limit))


Condition = OneOf | Bound


def parse_condition(text: str, corpora: Sequence[Corpus]) -> Condition:
    """From `task=pa,ta`, `site!=A` or `age>=50`."""
    parts = CONDITION.fullmatch(text)
    if parts is None:
        raise InputError(f"--where '{text}' is no condition. Write it as task=pa,ta, site!=A or age>=50.")
    name, sign, values = parts.groups()
    names = ["speaker", *dict.fromkeys(name for corpus in corpora for name in corpus.column_names)]
    column = find_column(name, names)
    if sign in COMPARISONS:
        limit = number(values.strip())
        if limit is None:
            raise InputError(f"--where '{text}' needs a number after {sign}.")
        return Bound(column, sign, limit)
    present = [cell for corpus in corpora for each in corpus for cell in _spellings(each, column)]
    return OneOf(column, named_among([values], present, f"value of '{column}' named"), sign == "!=")


def rows_where(corpus: Corpus, conditions: Sequence[Condition]) -> Corpus:
    """A condition on a column that this corpus lacks leaves it as it is."""
    own = [each for each in conditions if each.column in ("speaker", *corpus.column_names)]
    kept = tuple(recording for recording in corpus if all(each.holds(recording) for each in own))
    if len(corpus) and not kept:
        raise InputError("No row meets all the conditions of --where. Widen or drop one.")
    return replace(corpus, recordings=kept)


@dataclass(frozen=True)
class ClassChoice:
    """A class may be kept or dropped by its own name, or by the one that it is merged into."""

    keep: frozenset[Key]
    drop: frozenset[Key]
    merged: dict[Key, str]

    @classmethod
    def parse(cls, keep: Sequence[str], drop: Sequence[str], merge: Sequence[str], labels: Sequence[str]) -> Self:
        """Each of `merge` is written as `new=a,b`. `labels` are all that occur."""
        merged: dict[Key, str] = {}
        for text in merge:
            new, _, members = text.partition("=")
            if not (new.strip() and members.strip()):
                raise InputError(f"--merge '{text}' does not say which classes to join. Write it as patient=als,pd.")
            for member in named_among([members], labels, "class"):
                if merged.setdefault(member, tidy(new)) != tidy(new):
                    raise InputError(f"--merge puts '{member}' into two classes. Name it once.")
        known = [*labels, *merged.values()]
        for label in labels:  # a class that already has the new name is spelt like it
            for new in set(merged.values()):
                if class_key(label) == class_key(new):
                    merged.setdefault(class_key(label), new)
        return cls(named_among(keep, known, "class"), named_among(drop, known, "class"), merged)

    def applied(self, corpus: Corpus, column: str) -> Corpus:
        """Rows without a label stay, to be listed as such."""
        recordings = []
        for recording, label in zip(corpus, corpus.column(column), strict=True):
            new = self.merged.get(class_key(label), label)
            names = {class_key(label), class_key(new)}
            is_wanted = (not self.keep or names & self.keep) and not names & self.drop
            if is_wanted and new != label:
                recordings.append(replace(recording, columns={**recording.columns, column: new}))
            elif is_wanted or not label:
                recordings.append(recording)
        return replace(corpus, recordings=tuple(recordings))


def named_among(given: Iterable[str], known: Iterable[str], kind: str) -> frozenset[Key]:
    """Each text is one name, which may hold commas itself, or several with commas between them."""
    spellings = {class_key(name): name for name in sorted(set(known)) if name}
    keys = set()
    for text in given:
        for name in [text] if class_key(text) in spellings else text.split(","):
            if class_key(name) not in spellings:
                raise unknown(kind, name.strip(), spellings.values())
            keys.add(class_key(name))
    return frozenset(keys)


def _spellings(recording: Recording, column: str) -> list[str]:
    """A task goes by its usual name too."""
    if column == "speaker":
        return [recording.speaker]
    cell = recording.columns.get(column, "")
    return [cell, recording.task] if column == "task" else [cell]
