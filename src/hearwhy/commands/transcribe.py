"""`transcribe`: what was said and when, and whether it was the target."""

from collections.abc import Sequence

from hearwhy.core.arguments import PathLike, takes_paths
from hearwhy.data.files_read import files_read
from hearwhy.data.inputs import Inputs, gather_inputs
from hearwhy.data.known_columns import cell_notices
from hearwhy.data.skips import skip_notices
from hearwhy.data.text_files import read_word_list
from hearwhy.inference.cautions import SIMULATED
from hearwhy.inference.recognisers import adapted, transcribed, transcriber_for
from hearwhy.inference.transcript import TIME_LIMIT_S, Transcript, TranscriptFindings
from hearwhy.parallel.resources import quiet_numpy, using
from hearwhy.report.notebook import Table
from hearwhy.report.transcript_files import transcript_file_names, transcript_rows, write_transcripts
from hearwhy.results.output import optional_folder
from hearwhy.results.progress_bar import tracked


@takes_paths("inputs", "out", "model", "words", "adapt")
def transcribe(
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    model: PathLike | None = None,
    words: PathLike | Sequence[str] | None = None,
    language: str | None = None,
    target: str | None = None,
    time_limit: float = TIME_LIMIT_S,
    adapt: PathLike | None = None,
    enhance: bool | None = None,
    rate: int | None = None,
    channel: int | None = None,
    sheet: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Table[Transcript]:
    """Timed words for each recording, scored against its `target` if it has one. With `out`, also the files.

    `words` is a closed list, or a file with one. The other options are those of `hearwhy transcribe --help`.
    """
    corpus = gather_inputs(inputs, rate=rate, channel=channel, sheet=sheet, tables_first=True)
    recordings = [each.with_defaults(language=language, target=target) for each in corpus]
    entries = [] if words is None else read_word_list(words)
    names = transcript_file_names(each.file for each in recordings)
    read = files_read([inputs, words, adapt], recordings)
    with (
        using(jobs, cluster),
        quiet_numpy(),
        optional_folder(out, "transcribe", names, overwrite=overwrite, inputs=read) as stage,
    ):
        transcriber = transcriber_for(recordings, model, device, entries, enhance, time_limit)
        if adapt:
            transcriber = adapted(transcriber, adapt, recordings, language, sheet)
        transcripts = list(tracked(transcribed(transcriber, recordings), "Transcribing", len(recordings)))
        warnings = [SIMULATED] if transcriber.recogniser.simulated else []
        warnings += cell_notices(recordings)
        warnings += skip_notices(corpus.skipped)
        findings = TranscriptFindings(
            recogniser=transcriber.recogniser.name,
            enhanced=transcriber.enhance,
            transcripts=transcripts,
            skipped=list(corpus.skipped),
            warnings=warnings,
        )
        if stage:
            write_transcripts(findings, stage)
    return Table(transcripts, transcript_rows(transcripts), warnings)
