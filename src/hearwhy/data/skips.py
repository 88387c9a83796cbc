"""Why recordings were left out, in words that name nobody."""

from collections.abc import Sequence

from hearwhy.core.recording import Skipped
from hearwhy.results.records import Notice

SKIP_REASONS = {
    "unreadable": "missing, empty or damaged",
    "channels": "several unlike channels, and none named",
    "no-speech": "nobody speaks",
    "unlabelled": "no label",
    "textgrid": "its TextGrid cannot be used",
    "no-speaker": "no speaker named",
    "no-split": "not marked as train, dev or test",
    "no-fold": "nothing in the column that names the folds",
    "no-features": "not in the table of features",
    "missing-task": "its speaker lacks one of the tasks that are combined",
    "no-file": "no file named",
    "chat": "a line of CHAT is malformed, or has no time marks",
    "no-transcript": "among CHAT files, but with none of its own",
    "too-long": "longer than a recogniser takes at once",
}


def skip_notices(skipped: Sequence[Skipped], *, where: str = "") -> list[Notice]:
    files = {code: tuple(each.file for each in skipped if each.code == code) for code in SKIP_REASONS}
    return [
        Notice(code=code, message=f"{len(names)} recording(s){where} left out: {SKIP_REASONS[code]}.", files=names)
        for code, names in files.items()
        if names
    ]
