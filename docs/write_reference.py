"""Writes reference.md from the docstrings of the public functions."""

import inspect
import re
import textwrap
from collections import Counter
from pathlib import Path

import hearwhy

PAGE = Path(__file__).with_name("reference.md")
SHARED_FROM = 4  # functions
OPENING = """# Python reference

Each function does what the [command](commands.md) of its name does, and raises `hearwhy.InputError` for a fault in its
input. `make reference` writes this page from the docstrings, which `help(hearwhy.study)` shows too.
"""


def sections(public):
    """The docstring's parts by their headings. The summary has none."""
    summary, *rest = re.split(r"(?m)^(\w+):$", inspect.getdoc(public))
    parts = dict(zip(rest[::2], map(textwrap.dedent, rest[1::2]), strict=True))
    return {name: text.strip() for name, text in {"": summary, **parts}.items()}


def meanings(public):
    entries = re.split(r"\n(?=\w)", sections(public)["Args"])
    return dict(" ".join(each.split()).split(": ", 1) for each in entries)


def table(rows):
    lines = [f"| {' | '.join(cell.replace('|', r'\|') for cell in row)} |" for row in rows]
    return "\n".join([lines[0], "| --- " * len(rows[0]) + "|", *lines[1:]])


def entry(name, public, shared):
    parts = sections(public)
    rows = [("Parameter", "Default", "Meaning")]
    others = []
    for parameter in inspect.signature(public).parameters.values():
        meaning = meanings(public)[parameter.name]
        default = "" if parameter.default is parameter.empty else f"`{parameter.default!r}`"
        if (parameter.name, meaning) in shared and default:
            others.append(f"`{parameter.name}`")
        else:
            rows.append((f"`{parameter.name}`", default, meaning))
    blocks = [f"## {name}", parts[""], table(rows)]
    if others:
        blocks.append(f"It also takes {', '.join(others)}.")
    if "Returns" in parts:
        blocks.append(f"**Returns:** {parts['Returns']}")
    example = re.sub(r"(?m)^(>>>|\.\.\.) ", "", parts["Example"])
    return "\n\n".join([*blocks, f"```python\n{example}\n```"])


def reference():
    publics = {name: getattr(hearwhy, name) for name in hearwhy.__all__ if name not in ("InputError", "__version__")}
    counts = Counter(pair for each in publics.values() for pair in meanings(each).items())
    shared = sorted(pair for pair, count in counts.items() if count >= SHARED_FROM and pair[0] not in ("inputs", "out"))
    common = table([("Parameter of several functions", "Meaning"), *((f"`{name}`", text) for name, text in shared)])
    entries = [entry(name, publics[name], shared) for name in sorted(publics, key=str.lower)]
    return "\n\n".join([OPENING.rstrip(), common, *entries]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
