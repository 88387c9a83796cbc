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
    """Write down what was said and when, and score it against the recording's `target` if it has one.

    Args:
        inputs: Audio files, folders, manifests, a DataFrame, or arrays at `rate`.
        out: The folder for the table, the TextGrids and the CHAT files. Without it, nothing is written.
        model: A Whisper's name or folder, or a trained recogniser. Without it, `openai/whisper-base`.
        words: A closed list of words or phrases, or a file with one.
        language: The language of the rows that name none, such as `en`.
        target: What should be said, for the rows that give none, such as `"sofa|couch"`.
        time_limit: The seconds after the prompt within which a naming answer counts.
        adapt: A manifest with a few takes of each word by the same speakers.
        enhance: Whether to take noise out first. Without it, the recogniser decides.
        rate: The sample rate of arrays, in hertz.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        A table with a `Transcript` for each recording: its `text`, its timed `utterances` and its `naming`.

    Example:
        >>> (said,) = hearwhy.transcribe("answer.wav", target="sofa|couch", language="en")
        >>> said.text, said.naming.verdict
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
