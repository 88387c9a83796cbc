"""Templates to self-contained HTML. Everything that goes into a page is escaped."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from hearwhy.audio.quality.check import PROBLEMS
from hearwhy.core.cape_v import SENTENCES
from hearwhy.core.version import VERSION
from hearwhy.measures.catalogue import MEASURES, figure
from hearwhy.measures.norms import BANDS
from hearwhy.report.terms import BRANCHES, CLASS_MEANS, METRICS, RANGE_KINDS, TASK_TITLES, metric_terms
from hearwhy.results.anonymity import SMALLEST_GROUP
from hearwhy.results.records import folded
from hearwhy.traits.terms import OPENING_S, TRAIT_TERMS


def render(template: str, **values: object) -> str:
    return environment().get_template(template).render(values)


def snippet(lines: Sequence[str], rows: Sequence[Mapping[str, object]], *, page: str | None = None) -> str:
    """A result as a notebook shows it."""
    return render("snippet.html", lines=lines, rows=rows, page=page)


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def coded(message: str) -> Markup:
    """A message puts the name of a column or a command in backticks. A page sets it as code."""
    return Markup(re.sub(r"`([\w .-]+)`", r"<code>\1</code>", escape(message)))


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader("hearwhy.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals |= {
        "version": VERSION,
        "terms": METRICS,
        "metric_terms": metric_terms,
        "measures": MEASURES,
        "branches": BRANCHES,
        "opening_s": OPENING_S,
        "trait_terms": TRAIT_TERMS,
        "task_titles": TASK_TITLES,
        "cape_v": SENTENCES,
        "range_kinds": RANGE_KINDS,
        "problem_texts": PROBLEMS,
        "band_texts": BANDS,
        "class_means": CLASS_MEANS,
        "smallest_group": SMALLEST_GROUP,
    }
    made.filters |= {"f": format, "figure": figure, "folded": folded, "coded": coded}
    return made
