"""Whether a stored card, which somebody may have edited, still fits its own network."""

from hearwhy.core.tasks import TASKS
from hearwhy.core.text import number
from hearwhy.measures.catalogue import MEASURES
from hearwhy.model.card import Card
from hearwhy.model.frontend import FrontEnd
from hearwhy.networks.base import Network
from hearwhy.networks.parts.measured import MeasureNetwork
from hearwhy.results.stored import is_caution, require_valid


def check_card(card: Card, network: Network) -> None:
    outcome, limits = card.outcome, card.limits
    outputs = 1 if outcome.is_number else len(outcome.classes)
    are_distinct = len(set(outcome.classes)) == len(outcome.classes)
    require_valid(
        {
            "outcome.classes": outputs == network.head.out_features and are_distinct,
            "outcome.kind": outcome.kind != "ordered" or None not in map(number, outcome.classes),
            "limits.plausible_from": len(limits.plausible_from) == len(outcome.classes),
            "limits.margin": (limits.margin is not None) == outcome.is_number,
            "cautions": all(map(is_caution, card.cautions)),
            "study.metrics": card.study is None or ("spearman" if outcome.is_number else "uar") in card.study.metrics,
        }
    )
    check_front_end(card.front_end, network, len(card.features.names) if card.features else 0, len(card.tasks) or 1)


def check_front_end(front_end: FrontEnd, network: Network, features: int = 0, tasks: int = 1) -> None:
    inputs = (features or len(front_end.measures)) * tasks
    measures = len(network.measure_scale.typical) if isinstance(network, MeasureNetwork) else 0
    require_valid(
        {
            "front_end.view": front_end.view == network.view,
            "front_end.top_hz": front_end.top_hz > 0,
            "front_end.measures": inputs == measures and set(front_end.measures) <= MEASURES.keys(),
            "front_end.task": front_end.task in TASKS,
        }
    )
