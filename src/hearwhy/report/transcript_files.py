"""Transcripts as a table, and as a TextGrid and a CHAT file for each recording."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PureWindowsPath

from hearwhy.core.tier import Span, Tier
from hearwhy.core.words import Word
from hearwhy.data.chat import write_chat
from hearwhy.data.textgrid import write_textgrid
from hearwhy.inference.transcript import Transcript, TranscriptFindings
from hearwhy.results.output import safe_stem, write_files
from hearwhy.results.tables import Row, write_csv, write_skipped


def transcript_rows(transcripts: Sequence[Transcript]) -> list[Row]:
    filled = [name for name in ("heard", "speaker", "start", "end") if any(getattr(each, name) for each in transcripts)]
    names = ["file", "text", "status", "reason", "confidence", "language", *filled]
    rows = []
    for each in transcripts:
        row: Row = {name: getattr(each, name) for name in names}
        if each.naming:
            row.update(each.naming.model_dump(exclude={"overruled"}))
            row["verdict"] = each.naming.verdict
            row["phones"] = " ".join(each.naming.phones)
        row["quality"] = "; ".join(each.quality)
        rows.append(row)
    return rows


def transcript_file_names(files: Iterable[str]) -> list[str]:
    """What `write_transcripts` may write for these recordings."""
    names = ["transcripts.csv", "transcripts.json", "skipped.csv"]
    for stem in _stems(files).values():
        names += [f"textgrids/{stem}.TextGrid", f"chat/{stem}.cha"]
    return names


def write_transcripts(findings: TranscriptFindings, stage: Path) -> None:
    by_file = defaultdict(list)
    for each in findings.transcripts:
        if each.status != "refused":
            by_file[each.file].append(each)
    for file, stem in _stems(by_file).items():
        _write_timed_words(file, by_file[file], stem, stage)
    write_skipped(stage, findings.skipped)
    write_files(stage, {"transcripts.json": findings})
    write_csv(stage / "transcripts.csv", transcript_rows(findings.transcripts))


def _stems(files: Iterable[str]) -> dict[str, str]:
    """A name of its own for each file, also where the file system ignores case."""
    stems = {}
    taken: set[str] = set()
    for file in dict.fromkeys(files):
        stems[file] = _free_name(safe_stem(file) or "recording", taken)
        taken.add(stems[file].casefold())
    return stems


def _free_name(stem: str, taken: Collection[str]) -> str:
    name = stem
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def _write_timed_words(file: str, transcripts: Sequence[Transcript], name: str, stage: Path) -> None:
    utterances = [words for each in transcripts for words in each.utterances]
    utterances.sort(key=lambda words: words[0].start)

    single_words = [[word] for words in utterances for word in words]
    tiers = [_tier("utterances", utterances), _tier("words", single_words)]
    (stage / "textgrids").mkdir(exist_ok=True)
    write_textgrid(stage / "textgrids" / f"{name}.TextGrid", tiers, end=max(each.file_end for each in transcripts))

    media = " ".join(PureWindowsPath(file).stem.replace(",", " ").split())
    language = next((each.language for each in transcripts if each.language), "und")
    (stage / "chat").mkdir(exist_ok=True)
    write_chat(stage / "chat" / f"{name}.cha", media, language, utterances)


def _tier(name: str, runs: Iterable[Sequence[Word]]) -> Tier:
    """Rows of a manifest may overlap, which the intervals of a tier cannot."""
    spans = []
    reached = 0.0
    for words in runs:
        end = words[-1].end
        if end > reached:
            spans.append(Span(max(reached, words[0].start), end, " ".join(each.text for each in words)))
            reached = end
    return Tier(name, tuple(spans))
