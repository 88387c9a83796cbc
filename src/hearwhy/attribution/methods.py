"""The explanation methods by name, and their use on whole recordings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hearwhy.attribution import attention, cams, integrated_gradients, lime, lrp, occlusion, smooth_mask
from hearwhy.attribution.probe import Probe, ProbeInput
from hearwhy.attribution.target import Target
from hearwhy.core.attribution import Attribution, Map
from hearwhy.core.errors import unknown
from hearwhy.core.view import Axis, Views
from hearwhy.model.batching import spread_for, window_shares
from hearwhy.networks.base import Network, Offer
from hearwhy.parallel.workers import in_turn
from hearwhy.results.progress_bar import tracked_windows

Explain = Callable[[Probe, Sequence[ProbeInput]], Iterable[Map]]
SHAPLEY = "shapley"  # explains the measures, so it gives no map


@dataclass(frozen=True)
class Method:
    """`explain` is given one batch. `needs` is what a network must declare for the method to work on it.

    One that is `by_name` runs only when the user names it. A `slow` one runs the network hundreds of times.
    One that `fades_when_sure` is faintest where the gradient saturates, so its windows are first brought to one size.
    """

    explain: Explain
    needs: Offer = "explained_view"
    settings: Mapping[str, float] = field(default_factory=dict)
    by_name: bool = False
    slow: bool = False
    in_log_odds: bool = False
    fades_when_sure: bool = False


def _one_by_one(explain: Callable[[Probe, Views, Target], Map]) -> Explain:
    return lambda probe, cases: (explain(probe, case.views, case.target) for case in cases)


METHODS = {
    "integrated-gradients": Method(
        _one_by_one(integrated_gradients.integrated_gradients),
        settings={"steps": integrated_gradients.STEPS, "most_steps": integrated_gradients.MOST_STEPS},
        in_log_odds=True,
    ),
    "occlusion": Method(
        _one_by_one(occlusion.occlusion), settings={"seconds": occlusion.CELL_S}, slow=True, in_log_odds=True
    ),
    "grad-cam": Method(cams.grad_cam, "feature_maps"),
    "grad-cam++": Method(cams.grad_cam_plus_plus, "feature_maps"),
    "guided-grad-cam": Method(cams.guided_grad_cam, "feature_maps"),
    "ed-gcam": Method(cams.ed_gcam, "feature_maps", {"kernel": cams.MEDIAN_KERNEL}),
    "eh-fcam": Method(cams.eh_fcam, "feature_maps"),
    "sgd-gcam": Method(cams.sgd_gcam, "feature_maps", {"runs": cams.STOCHASTIC_RUNS}),
    "mscw-gcam": Method(cams.mscw_gcam, "feature_maps", {"bands": cams.BANDS, "scales": len(cams.SCALES)}),
    "lime": Method(_one_by_one(lime.lime), slow=True, in_log_odds=True),
    "lime-grid": Method(
        _one_by_one(partial(lime.lime, parts_of=lime.grid)),
        settings={"seconds": lime.CELL_S},
        slow=True,
        in_log_odds=True,
    ),
    "smooth-mask": Method(_one_by_one(smooth_mask.smooth_mask), settings={"steps": smooth_mask.STEPS}, slow=True),
    "attention": Method(_one_by_one(attention.attention), "transformer"),
    "rollout": Method(_one_by_one(attention.rollout), "transformer"),
    "gradient-rollout": Method(_one_by_one(attention.gradient_rollout), "transformer", fades_when_sure=True),
    "gradient-rollout-cls": Method(
        _one_by_one(partial(attention.gradient_rollout, first_only=True)),
        "reads_special",
        by_name=True,
        fades_when_sure=True,
    ),
    # LRP is said to be patented, and free for personal and scientific use only.
    "lrp": Method(_one_by_one(lrp.lrp), "reads_special", by_name=True, in_log_odds=True),
    "transformer-attribution": Method(
        _one_by_one(lrp.transformer_attribution), "reads_special", by_name=True, fades_when_sure=True
    ),
}


def map_methods(network: Network, *, unasked: bool = False) -> list[str]:
    return [name for name, each in METHODS.items() if network.offers(each.needs) and not (unasked and each.by_name)]


def supported_methods(network: Network, *, unasked: bool = False) -> list[str]:
    methods = map_methods(network, unasked=unasked)
    return [SHAPLEY, *methods] if network.reads_measures else methods


def spread_explaining(network: Network, methods: Sequence[str]) -> Callable[..., Iterator[Any]]:
    """The `map` for explaining by these methods. Those that read inner layers hook them, so they take turns."""
    reads_outputs = all(name in METHODS and METHODS[name].needs == "explained_view" for name in methods)
    return spread_for(network) if reads_outputs else in_turn


def require_method(name: str, network: Network) -> None:
    supported = supported_methods(network)
    if name not in supported:
        raise unknown("method that this model supports named", name, supported)


def usual_methods(network: Network, preferred: str) -> list[str]:
    """A model that reads measures is always explained by them too."""
    if network.reads_measures and preferred != SHAPLEY:
        return [SHAPLEY, preferred]
    return [preferred]


def attribute(
    probe: Probe, recordings: Sequence[Sequence[Views]], targets: Sequence[Target], methods: Sequence[str]
) -> list[list[Attribution]]:
    """For each recording and method, one map over all its windows. Windows of like length are explained together."""
    each_cases = [_cases(probe, windows, target) for windows, target in zip(recordings, targets, strict=True)]
    cases = [case for own, _ in each_cases for case in own]
    maps: dict[tuple[ProbeInput, str], Map] = {}
    groups = list(probe.groups(cases)) if cases else []
    for group in tracked_windows(groups, "Mapping", max(map(len, recordings), default=0)):
        batch = [cases[index] for index in group]
        for name in methods:
            for case, found in zip(batch, METHODS[name].explain(probe, batch), strict=True):
                maps[case, name] = found
    return [
        [_joined(probe, own, [maps[case, name] for case in own], name, support) for name in methods]
        for own, support in each_cases
    ]


def _cases(probe: Probe, windows: Sequence[Views], target: Target) -> tuple[list[ProbeInput], list[float]]:
    """Each window is explained while the others' outputs are held at their true values.

    Also gives each window's own confidence in the target, over the highest.
    """
    if len(windows) == 1:
        return [ProbeInput(windows[0], target)], [1.0]
    shares = window_shares(windows)
    outputs = [share * probe.outputs(w, [probe.view(w).values]) for share, w in zip(shares, windows, strict=True)]
    whole = torch.stack(outputs).sum(dim=0)
    each = list(zip(windows, shares, outputs, strict=True))
    alone = functional.logsigmoid(torch.cat([target.score(own / share) for _, share, own in each]))
    cases = [ProbeInput(views, _within(target, share, whole - own)) for views, share, own in each]
    return cases, (alone - alone.max()).exp().tolist()


def _within(target: Target, share: float, others: Tensor) -> Target:
    return replace(target, score=lambda outputs: target.score(others + share * outputs))


def _joined(
    probe: Probe, cases: Sequence[ProbeInput], maps: Sequence[Map], method: str, support: Sequence[float]
) -> Attribution:
    """A map without a unit is as strong in a window that speaks against the target, so its `support` scales it."""
    if METHODS[method].fades_when_sure:
        sizes = [float(each.values.mean()) for each in maps]
        support = [own * max(sizes) / size if size else own for own, size in zip(support, sizes, strict=True)]
    if not METHODS[method].in_log_odds:
        maps = [replace(each, values=each.values * weight) for each, weight in zip(maps, support, strict=True)]
    views = [probe.view(case.views) for case in cases]
    time = Axis(np.concatenate([view.time.centres for view in views]), "s")
    axes = (views[0].rows, time)
    values = np.concatenate([each.values for each in maps], axis=-1, dtype=np.float32) * views[0].present
    variances = [each.variance for each in maps if each.variance is not None]
    variance = np.hstack(variances) * views[0].present if variances else None
    return Attribution(values, axes, probe.view_name, cases[0].target.name, method, METHODS[method].settings, variance)
