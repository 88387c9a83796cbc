"""What the studies of a segmenter and of a recogniser share."""

from collections.abc import Callable
from pathlib import Path

from hearwhy.core.recording import Corpus
from hearwhy.findings.leaks import require_other_audio, require_other_speakers
from hearwhy.findings.network_run import NetworkRun
from hearwhy.workflows.cohort import Cohort
from hearwhy.workflows.output import write_files
from hearwhy.workflows.tables import write_skipped


def cohorts_apart(
    gather: Callable[[Corpus], Cohort], corpus: Corpus, test: Corpus | None
) -> tuple[Cohort, Cohort | None]:
    """The training cohort and any test cohort, which may share no speaker and no sound."""
    if test is None:
        return gather(corpus), None
    require_other_speakers(corpus, test)
    cohort, unseen = gather(corpus), gather(test)
    require_other_audio(cohort.clips, unseen.clips)
    return cohort, unseen


def write_run(findings: NetworkRun, page: str, stage: Path) -> None:
    write_skipped(stage, findings.skipped)
    write_files(stage, {"results.json": findings, "report.html": page})
