"""All that is known of a study, as `results.json` holds it."""

from typing import Any

from pydantic import Field

from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Skipped
from hearwhy.evaluation.audit import Audit
from hearwhy.evaluation.balance import Balance
from hearwhy.evaluation.cases import CaseCounts
from hearwhy.evaluation.chance import ChanceTest
from hearwhy.evaluation.comparison import Contender
from hearwhy.evaluation.corpus_summary import CorpusSummary
from hearwhy.evaluation.embedding_map import EmbeddingMap
from hearwhy.evaluation.measure_relevance import CorpusMeasures, InputEffect
from hearwhy.evaluation.method_benchmark import Contest
from hearwhy.evaluation.protocol.call import Call
from hearwhy.evaluation.protocol.folds import FoldScheme, FoldScores
from hearwhy.evaluation.protocol.repeats import RepeatScores
from hearwhy.evaluation.relevance import CorpusRelevance
from hearwhy.evaluation.scores import Scores
from hearwhy.evaluation.stress import Stress
from hearwhy.evaluation.vote_scores import VoteScores
from hearwhy.reasons.shares import StudyReasons
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import FORMAT, Estimate, Notice, Record

UNFAMILIAR_FROM = 0.25  # of a test corpus; of recordings like the study's it is a few in a hundred


class Provenance(Record, frozen=True):
    """`depths` is how many layers of each encoder the final model runs.

    `inner_loss` is the mean over folds of the squared error on training speakers that were held out. It never sees a
    tested speaker, so it is the figure to choose a recipe by. `measures` were taken for `tasks`. `started_from` is
    the start of the hash of the `--init` model's weights.
    """

    recipe: str
    settings: dict[str, Any]
    encoders: list[str]
    depths: list[int]
    measures: list[str]
    tasks: list[str]
    features: int = 0
    combined_tasks: tuple[str, ...] = ()
    started_from: str | None
    inner_loss: float
    folds: int
    seed: int
    resamples: int
    device: str
    versions: dict[str, str]


class Learning(Record, frozen=True):
    """One fold's curves, with a value for each epoch. `best_epoch` counts from 1."""

    training_loss: list[float]
    validation_loss: list[float]
    validation_score: list[float]
    best_epoch: int
    training_speakers: int
    validation_speakers: int


class TestScores(Scores, frozen=True):
    corpus: CorpusSummary

    @property
    def notices(self) -> list[Notice]:
        return unfamiliar_notices(self)


def unfamiliar_notices(scores: Scores) -> list[Notice]:
    if scores.reliability.unfamiliar < UNFAMILIAR_FROM:
        return []
    share = f"{scores.reliability.unfamiliar:.0%}" if scores.speakers >= SMALLEST_GROUP else "Some"
    message = (
        f"{share} of the test corpus's recordings are unlike the training recordings. "
        "Its score may tell more of that difference than of the voices."
    )
    return [Notice(code="test-unfamiliar", message=message)]


class AuditedScores(Scores, frozen=True):
    """`peers_by` is what the decision among peers allows for: age, sex or both. The first release stored no `call`."""

    format: int = FORMAT
    outcome: Outcome
    simulated: bool
    warnings: list[Notice]
    peers_by: tuple[str, ...] = ()
    chance: ChanceTest
    audit: Audit | None
    corpus: CorpusSummary
    skipped: list[Skipped]
    call: Call | None = None

    @property
    def is_cleared(self) -> bool:
        """Whether the score beats guessing, and the audit ruled out every shortcut that it tried."""
        return self.chance.beaten and self.audit is not None and self.audit.verdict == "clear"


class StudyFindings(AuditedScores, StudyReasons, frozen=True):
    """The scores at the top are out of fold. Those of a `--test` corpus, or of the test rows, are under `test`.

    `dev` is how a model of the train rows alone did on the dev rows.
    """

    test: TestScores | None
    dev: TestScores | None = None
    protocol: FoldScheme = FoldScheme()
    repeats: RepeatScores | None = None
    by_fold: list[FoldScores] = Field(default_factory=list)
    stress: list[Stress]
    balance: Balance | None
    vote: VoteScores | None
    learning: list[Learning]
    contest: Contest | None
    relevance: CorpusRelevance | None
    measure_relevance: CorpusMeasures | None
    input_effects: list[InputEffect] = Field(default_factory=list)
    embedding_map: EmbeddingMap | None
    provenance: Provenance

    @property
    def is_explained(self) -> bool:
        """Whether single recordings were, which the inputs of some models do not allow."""
        return not (self.is_quick or self.provenance.features or self.provenance.combined_tasks)

    @property
    def is_quick(self) -> bool:
        return bool(self.call and self.call.options.get("quick"))


class ScoreFindings(AuditedScores, frozen=True):
    """A saved model on a labelled corpus. `in_study` are the metrics of its own study, if its card has them.

    `is_unheard` if the model is known not to have been trained on these speakers.
    """

    recipe: str
    is_unheard: bool
    in_study: dict[str, Estimate]
    vote: VoteScores | None
    seed: int
    versions: dict[str, str]

    @property
    def has_one_class(self) -> bool:
        return sum(map(any, self.confusion)) == 1


class ComparisonFindings(Record, frozen=True):
    format: int = FORMAT
    outcome: Outcome
    simulated: bool
    recordings: int
    speakers: int
    folds: int
    seed: int
    protocol: FoldScheme = FoldScheme()
    recipes: list[Contender]
    cases: list[CaseCounts]
    warnings: list[Notice]
    call: Call | None = None
