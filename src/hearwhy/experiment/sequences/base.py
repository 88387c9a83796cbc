"""What the studies of the sequence models, a segmenter and a recogniser, share: one recipe, and plain tables."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from torch import nn

from hearwhy.core.audio import Array
from hearwhy.data.known_columns import cell_notices
from hearwhy.data.leaks import duplicate_notices
from hearwhy.data.skips import skip_notices
from hearwhy.data.speakers import speaker_notices
from hearwhy.evaluation.network_run import NetworkRun
from hearwhy.experiment.base import Experiment, StudyData
from hearwhy.experiment.corpora import StudyCorpora
from hearwhy.experiment.options import StudyOptions
from hearwhy.experiment.provenance import learning, shareable_settings, versions
from hearwhy.inference.private import save_private
from hearwhy.model.batching import pick_device
from hearwhy.model.segmenter import SegmenterCard
from hearwhy.model.storage import save_folder
from hearwhy.parallel.workers import in_turn
from hearwhy.recipe.schema import Recipe
from hearwhy.recognition.trained import RecogniserCard
from hearwhy.report.manifest_columns import with_manifest_columns
from hearwhy.results.output import write_files
from hearwhy.results.progress_bar import tracked
from hearwhy.results.records import Notice
from hearwhy.results.tables import Row, write_csv, write_skipped

if TYPE_CHECKING:
    from hearwhy.experiment.flow import StudyResult

Curves = dict[str, list[float]]


@dataclass(frozen=True, eq=False)
class FoldFits[Trained]:
    """The model of all recordings, and each fold's model with its learning curves."""

    final: Trained
    folds: list[Trained]
    curves: list[Curves]


@dataclass(frozen=True, eq=False)
class SequenceValidation[Findings: NetworkRun]:
    """`card` and `network` are the final model's. `tables` holds the rows of each CSV file, by its name."""

    findings: Findings
    card: SegmenterCard | RecogniserCard
    network: nn.Module
    tables: dict[str, list[Row]]


class SequenceExperiment[Findings: NetworkRun](Experiment[SequenceValidation[Findings]]):
    def __init__(self, options: StudyOptions, recipes: Mapping[str, Recipe], corpora: StudyCorpora) -> None:
        super().__init__(options, recipes, corpora)
        self.name, self.recipe = next(iter(recipes.items()))
        self.device = pick_device(options.device)

    @abstractmethod
    def page(self, findings: Findings) -> str:
        """The report."""

    @abstractmethod
    def result(self, findings: Findings) -> StudyResult:
        """What `study` returns."""

    def notices(self, data: StudyData) -> list[Notice]:
        return [
            *self.corpora.notices,
            *duplicate_notices(data.cohort.clips, data.duplicates),
            *speaker_notices(data.cohort.corpus),
            *cell_notices(data.recordings),
            *skip_notices(data.skipped),
        ]

    def run_record(self, data: StudyData, curves: Sequence[Curves]) -> NetworkRun:
        return NetworkRun(
            recipe=self.name,
            settings=shareable_settings(self.recipe),
            simulated=data.simulated,
            folds=len(curves),
            seed=self.options.seed,
            protocol=data.scheme,
            call=data.call,
            learning=learning(curves, data.splits, self.recipe),
            warnings=self.notices(data),
            skipped=data.skipped,
            versions=versions(),
        )

    def write(self, found: SequenceValidation[Findings], data: StudyData, stage: Path) -> StudyResult:
        card = save_folder(found.card, found.network.state_dict(), stage / "model")
        save_private(data.cohort.clips, card.weights_sha256, stage)
        described = {"predictions.csv": data.cohort, "test_predictions.csv": data.test}
        for name, rows in found.tables.items():
            cohort = described.get(name)
            write_csv(stage / name, with_manifest_columns(rows, cohort.corpus.recordings) if cohort else rows)
        write_skipped(stage, data.skipped)
        write_files(stage, {"results.json": found.findings, "report.html": self.page(found.findings)})
        return self.result(found.findings)


def fit_folds[Trained](fit: Callable[[Array], tuple[Trained, Curves]], data: StudyData) -> FoldFits[Trained]:
    parts = data.training_rows
    (final, _), *fits = tracked(in_turn(fit, parts), "Fitting", len(parts))
    return FoldFits(final=final, folds=[model for model, _ in fits], curves=[curves for _, curves in fits])
