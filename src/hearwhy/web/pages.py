"""The app's templates, which use the reports' blocks."""

import datetime
from functools import cache
from typing import get_args

from jinja2 import ChoiceLoader, Environment, PackageLoader

from hearwhy.report.page import environment
from hearwhy.web.fields import EARLIEST_YEAR, Cue
from hearwhy.web.protocols import PROTOCOLS


def page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def compile_pages() -> None:
    """Ahead of the first request, which would otherwise wait for it."""
    for name in PackageLoader("hearwhy.web").list_templates():
        _environment().get_template(name)


@cache
def _environment() -> Environment:
    made = environment().overlay(loader=ChoiceLoader([PackageLoader("hearwhy.web"), PackageLoader("hearwhy.report")]))
    made.globals = made.globals | {
        "protocols": PROTOCOLS,
        "cues": get_args(Cue),
        "earliest_year": EARLIEST_YEAR,
        "today": datetime.date.today,
    }
    return made
