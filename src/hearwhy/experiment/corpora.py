"""A study's corpora, cut to the rows that it can learn from. This needs neither their audio nor torch."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from hearwhy.align.transcripts import with_transcripts
from hearwhy.core.errors import InputError, UnusableAudio, listed
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Corpus, Recording
from hearwhy.core.tier import Tier
from hearwhy.core.words import plain
from hearwhy.data.columns import CANONICAL, find_column, plain_name
from hearwhy.data.corpus import read_corpus
from hearwhy.data.joins.feature_table import NOT_IN_TABLE, FeatureTable
from hearwhy.data.joins.speaker_sheet import SpeakerSheet
from hearwhy.data.known_columns import require_ages, require_measurable
from hearwhy.data.labels import find_outcome, labelled, usual_label
from hearwhy.data.leaks import WITH_TEST_CORPUS, require_other_speakers
from hearwhy.data.subsets.choice import ClassChoice, parse_condition, rows_where
from hearwhy.data.subsets.split import split_column, split_corpus, unused_split_notices
from hearwhy.data.table import TableSource, WhichSheet
from hearwhy.experiment.options import CorpusOptions, StudyOptions
from hearwhy.recipe.schema import Recipe
from hearwhy.results.records import Notice
from hearwhy.training.folds import require_speakers, speaker_groups

SPEAKERS_FOR_A_CODE = 5
ONE_CLASS = Outcome("(all)", "classes", ("the corpus",))


class GroundTruth:
    """What a kind of study learns, and so which rows it can use. `column` holds it, and `outcome` guides the folds."""

    column = ""
    outcome = ONE_CLASS  # without labels, folds are drawn by speaker alone

    def __init__(self, training: Corpus, test: Corpus | None, options: StudyOptions, recipe: Recipe) -> None:
        self.options = options

    def usable_rows(self, corpus: Corpus) -> Corpus:
        raise NotImplementedError

    def with_language(self, corpus: Corpus) -> Corpus:
        return _with_defaults(corpus, language=self.options.language)


class Labels(GroundTruth):
    def __init__(self, training: Corpus, test: Corpus | None, options: StudyOptions, recipe: Recipe) -> None:
        super().__init__(training, test, options, recipe)
        self.column = find_column(options.label or usual_label(training, recipe.label), training.column_names)
        labels = training.column(self.column) + (test.column(self.column) if test else [])
        self.classes = ClassChoice.parse(options.keep, options.drop, options.merge, labels)
        self.outcome = find_outcome(
            self.classes.applied(training, self.column),
            self.column,
            regression=options.regression,
            positive=options.positive,
            controls=options.controls,
        )

    def usable_rows(self, corpus: Corpus) -> Corpus:
        find_column(self.column, corpus.column_names)
        usable = labelled(self.classes.applied(corpus, self.column), self.outcome)
        self.outcome.encode(usable.column(self.column))  # refuses a class that the training corpus lacks
        return usable

    def with_language(self, corpus: Corpus) -> Corpus:
        must_align = not self.options.measures
        recordings = with_transcripts(corpus.recordings, None, self.options.language, must_align=must_align)
        return replace(corpus, recordings=tuple(recordings))


class Transcripts(GroundTruth):
    def __init__(self, training: Corpus, test: Corpus | None, options: StudyOptions, recipe: Recipe) -> None:
        super().__init__(training, test, options, recipe)
        self.column = find_column(options.label or recipe.label, training.column_names)

    def usable_rows(self, corpus: Corpus) -> Corpus:
        find_column(self.column, corpus.column_names)
        fault = ("unlabelled", f"its {self.column} has no words")
        written = corpus.without(None if plain(text) else fault for text in corpus.column(self.column))
        if not len(written):
            raise InputError(
                f"No recording has words in the column '{self.column}'. Name the transcripts' column with --label."
            )
        return _in_one_class(written)


class Syllables(GroundTruth):
    def usable_rows(self, corpus: Corpus) -> Corpus:
        marked = corpus.without(map(_syllable_fault, corpus))
        if not len(marked):
            raise InputError(
                "The segmenter learns from TextGrids with a tier named `syllables`, and no recording has one. Name "
                "them in a `textgrid` column, or put each beside its audio. `hearwhy measure` writes some to correct."
            )
        return _in_one_class(marked)


GROUND_TRUTHS = {"labels": Labels, "transcripts": Transcripts, "syllables": Syllables}


@dataclass(frozen=True, eq=False)
class StudyCorpora:
    """`column` holds the labels or the transcripts. The other columns are named as the corpus spells them.

    `split` is the one that said which rows are for training, if one did. `sides` tells the two corpora in an error.
    """

    training: Corpus
    test: Corpus | None
    column: str
    outcome: Outcome
    balance: list[str]
    restates: list[str]
    split: str | None
    folds_by: str | None
    features: tuple[str, ...]
    sides: str
    notices: list[Notice]


def read_corpora(options: StudyOptions, recipe: Recipe) -> StudyCorpora:
    read = [read_given(options.corpus, options.sheet, options)]
    if options.test is not None:
        read.append(_read_test(options.test, options))
    (training, *tested), notices = described_rows(read, options)
    test = tested[0] if tested else None
    folds_by = _folds_column(training, options.folds_by)
    split = _honoured_split(training, options, folds_by)
    if not (split or options.split or folds_by or options.label == "split"):
        notices += unused_split_notices(training)
    sides = WITH_TEST_CORPUS
    if split:
        parts = split_corpus(training, split, has_other_test=test is not None)
        training = parts.studied
        if parts.test:
            test = parts.test
            sides = f"the training rows and the held-out rows of the column '{split}'"
    if folds_by:
        fault = ("no-fold", f"the row has no {folds_by}")
        training = training.without(None if cell else fault for cell in training.column(folds_by))
    truth = GROUND_TRUTHS[recipe.network.study](training, test, options, recipe)
    training = truth.with_language(truth.usable_rows(training))
    features: tuple[str, ...] = ()
    if options.features is not None:
        table = FeatureTable.read(options.features, but=[*training.column_names, *filter(None, [split])])
        training, test = _with_features(table, training, test)
        features = table.names
        notices += table.notices + _label_copies(table.names, training, truth.outcome)
    _require_enough_speakers(training, truth.outcome, options.drawn_folds)
    if test is not None:
        require_other_speakers(training, test, sides)
        if options.test is None and _is_blind(test, truth.column):
            unlabelled = test.without(("unlabelled", "it is a test row without a label") for _ in test)
            training = replace(training, skipped=(*training.skipped, *unlabelled.skipped))
            test = None
        else:
            test = _test_rows(test, truth, "--test corpus" if options.test is not None else "test part")
    return StudyCorpora(
        training=training,
        test=test,
        column=truth.column,
        outcome=truth.outcome,
        balance=other_columns(options.balance, training, truth.column),
        restates=other_columns(options.restates, training, truth.column),
        split=split,
        folds_by=folds_by,
        features=features,
        sides=sides,
        notices=notices,
    )


def described_rows(corpora: list[Corpus], options: CorpusOptions) -> tuple[list[Corpus], list[Notice]]:
    """Each with the columns of the sheet of speakers, and only the rows that meet `--where`."""
    notices: list[Notice] = []
    if options.speakers is not None:
        sheet = SpeakerSheet.read(options.speakers, [speaker for corpus in corpora for speaker in corpus.speakers])
        joined = [sheet.joined(corpus) for corpus in corpora]
        corpora = [corpus for corpus, _ in joined]
        notices = [notice for _, own in joined for notice in own]
    conditions = [parse_condition(text, corpora) for text in options.where]
    return [rows_where(corpus, conditions) for corpus in corpora], notices


def _with_features(table: FeatureTable, training: Corpus, test: Corpus | None) -> tuple[Corpus, Corpus | None]:
    """A row without features is left out for all recipes, so that they can be compared."""
    joined = table.joined([*training, *(test or ())])

    def having(corpus: Corpus, recordings: Sequence[Recording]) -> Corpus:
        faults = (None if each.features else ("no-features", NOT_IN_TABLE) for each in recordings)
        return replace(corpus, recordings=tuple(recordings)).without(faults)

    return having(training, joined[: len(training)]), having(test, joined[len(training) :]) if test else test


def _label_copies(names: Sequence[str], corpus: Corpus, outcome: Outcome) -> list[Notice]:
    truth = outcome.encode(corpus.column(outcome.column)).tolist()
    # A code may be finer than the classes, as a diagnosis is before --merge.
    most_codes = max(len(set(truth)), len(set(corpus.speakers)) // SPEAKERS_FOR_A_CODE)
    copies = []
    for name, values in zip(names, zip(*(each.features for each in corpus), strict=True), strict=True):
        pairs = set(zip(values, truth, strict=True))
        is_recoded = not outcome.is_number and len(set(values)) == len(pairs) <= most_codes
        if is_recoded or list(values) == truth:
            copies.append(f"'{name}'")
    message = f"The feature {listed(copies)} is the label in other numbers, so the score says nothing. Remove it."
    return [Notice(code="feature-is-label", message=message)] if copies else []


def _folds_column(corpus: Corpus, named: str | None) -> str | None:
    if named and CANONICAL.get(plain_name(named)) == "speaker":
        raise InputError("To leave out one speaker at a time, give --folds loso in the place of --folds-by.")
    return find_column(named, corpus.column_names) if named else None


def _honoured_split(corpus: Corpus, options: StudyOptions, folds_by: str | None) -> str | None:
    """Not a column that the study is told to predict, or to take its folds from."""
    column = split_column(corpus, options.split)
    return None if column in (folds_by, plain_name(options.label or "")) else column


def _is_blind(test: Corpus, column: str) -> bool:
    """A challenge's test rows come without their labels."""
    return bool(column) and all(cell in ("", "?") for cell in test.column(column))


def require_cells(corpora: StudyCorpora, options: StudyOptions, recipes: Collection[Recipe]) -> None:
    """The cells that this study depends on must be understood. Of the others it only warns."""
    if not corpora.features and any(recipe.network.feature_source == "table" for recipe in recipes):
        raise InputError("A recipe of this study reads a table of features. Name it with --features.")
    if options.measures or any(recipe.network.reads_measures for recipe in recipes):
        require_measurable([*corpora.training, *(corpora.test or ())], options.task)
    is_audited = options.is_audited and corpora.outcome != ONE_CLASS and corpora.column != "age"
    if is_audited or "age" in corpora.balance:
        require_ages(corpora.training)


def marked_syllables(recording: Recording) -> Tier:
    from hearwhy.model.measuring import marked_tiers  # Praat is loaded only where it is used

    return marked_tiers(recording).get("syllables", Tier("syllables", ()))


def left_out(corpus: Corpus) -> str:
    """A sentence to add to an error about too few recordings, if any were skipped."""
    if not corpus.skipped:
        return ""
    commonest = Counter(each.code for each in corpus.skipped).most_common(1)[0][0]
    example = next(each for each in corpus.skipped if each.code == commonest)
    return f" {len(corpus.skipped)} recording(s) were left out, such as {example.file}: {example.reason}."


def read_given(path: TableSource, sheet: str | None, options: CorpusOptions) -> Corpus:
    return read_corpus(
        path,
        speaker_pattern=options.speaker_pattern,
        one_speaker_per_file=options.one_speaker_per_file,
        channel=options.channel,
        sheet=sheet,
    )


def _read_test(path: TableSource, options: StudyOptions) -> Corpus:
    try:
        return read_given(path, options.test_sheet or options.sheet, options)
    except WhichSheet as error:
        raise InputError(str(error).replace("--sheet", "--test-sheet")) from None


def _require_enough_speakers(corpus: Corpus, outcome: Outcome, folds: int | None) -> None:
    truth = outcome.encode(corpus.column(outcome.column))
    try:
        require_speakers(outcome, truth, speaker_groups(corpus.speakers), folds)
    except InputError as error:
        raise InputError(f"{error}{left_out(corpus)}") from None


def _test_rows(test: Corpus, truth: GroundTruth, name: str) -> Corpus:
    try:
        return truth.usable_rows(test)
    except InputError as error:
        raise InputError(f"The {name} does not fit the training corpus. {error}") from None


def other_columns(names: tuple[str, ...], corpus: Corpus, label: str) -> list[str]:
    columns = list(dict.fromkeys(find_column(name, corpus.column_names) for name in names))
    if label in columns:
        raise InputError(f"'{label}' is the label itself. --balance and --restates take other columns.")
    return columns


def _syllable_fault(recording: Recording) -> tuple[str, str] | None:
    try:
        syllables = marked_syllables(recording)
    except UnusableAudio as error:
        return error.code, str(error)
    return None if syllables.spans else ("unlabelled", "no TextGrid marks its syllables")


def _in_one_class(corpus: Corpus) -> Corpus:
    return _with_defaults(corpus, **{ONE_CLASS.column: ONE_CLASS.classes[0]})


def _with_defaults(corpus: Corpus, **columns: str | None) -> Corpus:
    return replace(corpus, recordings=tuple(each.with_defaults(**columns) for each in corpus))
