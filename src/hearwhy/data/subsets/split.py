"""A corpus that says itself which of its rows are for training, for development and for testing."""

from dataclasses import dataclass, replace

from hearwhy.core.errors import InputError, listed
from hearwhy.core.recording import Corpus, Recording
from hearwhy.core.text import spelling_key
from hearwhy.data.columns import find_column
from hearwhy.results.records import Notice

USUAL_COLUMN = "split"
# These may hold something else, so they count only if nearly every cell names a part.
MOST_SLIPS = 0.2
OTHER_COLUMNS = ("splits", "data_split", "dataset_split", "train_test", "partition", "subset", "set")
PARTS = {
    name: part
    for part, names in {
        "train": "train training trn tr",
        "dev": "dev devel develop development val valid validate validation",
        "test": "test testing tst te eval evaluation holdout heldout",
    }.items()
    for name in names.split()
}


@dataclass(frozen=True, eq=False)
class Split:
    """`studied` has the train and the dev rows."""

    studied: Corpus
    test: Corpus | None


def part_named(cell: str) -> str | None:
    letters = "".join(filter(str.isalnum, spelling_key(cell)))
    return PARTS.get(letters.removesuffix("set"))


def part_of(recording: Recording, column: str) -> str | None:
    return part_named(recording.columns.get(column, ""))


def split_column(corpus: Corpus, named: str | None) -> str | None:
    """The column to honour. The user may name one, or `none`."""
    if named is not None:
        return None if spelling_key(named) == "none" else find_column(named, corpus.column_names)
    if any(map(part_named, corpus.column(USUAL_COLUMN))):
        return USUAL_COLUMN
    for column in OTHER_COLUMNS:
        parts = [part_named(cell) for cell in corpus.column(column) if cell]
        if "train" in parts and len(set(parts)) > 1 and parts.count(None) <= MOST_SLIPS * len(parts):
            return column
    return None


def split_corpus(corpus: Corpus, column: str, *, has_other_test: bool) -> Split:
    """Where nothing else is held out, the dev rows are the test."""
    unknown = sorted({cell for cell in corpus.column(column) if cell and not part_named(cell)})
    if unknown:
        raise InputError(
            f"The column '{column}' must say train, dev or test, but holds {listed(unknown)}. Correct that, give "
            f"--folds-by {column} if it names folds, or --split none to pool all rows."
        )
    fault = ("no-split", f"the row has no {column}")
    corpus = corpus.without(None if cell else fault for cell in corpus.column(column))
    parts = {part_of(each, column) for each in corpus}
    if "train" not in parts:
        raise InputError(
            f"The column '{column}' marks no row for training. Give --split none to cross-validate all rows, or use "
            "`hearwhy score` to test a saved model on them."
        )
    if "test" in parts and has_other_test:
        raise InputError(
            f"The column '{column}' marks rows for testing, and --test names others. Drop --test, and give that "
            "corpus to `hearwhy score` afterwards."
        )
    held_out = "test" if "test" in parts or has_other_test else "dev"
    names = tuple(name for name in corpus.column_names if name != column)  # so it is not tried as a shortcut
    studied = tuple(each for each in corpus if part_of(each, column) != held_out)
    tested = tuple(each for each in corpus if part_of(each, column) == held_out)
    return Split(replace(corpus, recordings=studied, column_names=names), Corpus(tested, names) if tested else None)


def unused_split_notices(corpus: Corpus) -> list[Notice]:
    """For a study that honours no column, and was not told so."""
    if not any(corpus.column(USUAL_COLUMN)):
        return []
    message = (
        f"The column '{USUAL_COLUMN}' says neither train, dev nor test, so all rows were pooled. If it names folds, "
        f"give --folds-by {USUAL_COLUMN}."
    )
    return [Notice(code="split-unused", message=message)]
