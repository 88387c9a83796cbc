"""Usha and Alex's algorithms 1 to 4, step by step: one recording, one layer, one run and one channel at a time."""

import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional

from hearwhy.attribution.cams import BANDS, SCALES, STOCHASTIC_RUNS

EPSILON = 1e-8


def activation_and_gradient(network, image, target, layer):
    seen = []
    hook = network.get_submodule(layer.module).register_forward_hook(lambda _, __, output: seen.append(output))
    inputs = {"mel": torch.tensor(image)[None].requires_grad_(), "frames": torch.tensor([image.shape[1]])}
    score = target.score(network(inputs))[0]
    hook.remove()
    columns = int(np.ceil(image.shape[1] / layer.time.stride))
    return [each[0, :, :, :columns].detach().numpy() for each in (seen[0], *torch.autograd.grad(score, seen[0]))]


def resize(cam, layer, shape, seen=None):
    """Each cell to its centre in the image that the network saw, and that image to the original's size."""
    places = [
        (((np.arange(size) + 0.5) * shown / size - 0.5) - steps.first) / steps.stride
        for size, shown, steps in zip(shape, seen or shape, (layer.rows, layer.time), strict=True)
    ]
    return ndimage.map_coordinates(cam, np.meshgrid(*places, indexing="ij"), order=1, mode="nearest")


def unit(cam):
    return (cam - cam.min()) / (cam.max() - cam.min() + EPSILON)


def plain(network, image, target, layer):
    maps, gradients = activation_and_gradient(network, image, target, layer)
    return sum(gradient.mean() * channel for channel, gradient in zip(maps, gradients, strict=True))


def grad_cam(network, image, target):
    layer = network.feature_maps[-1]
    return resize(np.maximum(plain(network, image, target, layer), 0), layer, image.shape)


def ed_gcam(network, image, target):
    layer, cam = network.feature_maps[-1], 0
    for channel, gradient in zip(*activation_and_gradient(network, image, target, layer), strict=True):
        guided = gradient * (channel > 0) * (gradient > 0)
        cam = cam + np.mean(guided / np.sqrt(np.mean(guided**2) + EPSILON)) * channel
    return resize(np.maximum(unit(ndimage.median_filter(cam, 3)), 0), layer, image.shape)


def eh_fcam(network, image, target):
    combined = 0
    for layer in reversed(network.feature_maps):
        pairs = zip(*activation_and_gradient(network, image, target, layer), strict=True)
        cam = sum(np.mean(np.maximum(channel, 0) * np.maximum(gradient, 0)) * channel for channel, gradient in pairs)
        combined = np.maximum(combined, resize(np.maximum(cam, 0), layer, image.shape))
    return unit(combined)


def sgd_gcam(network, image, target):
    """The map and its variance."""
    dropouts, runs = [each.train() for each in network.modules() if isinstance(each, torch.nn.Dropout)], {}
    for run in range(STOCHASTIC_RUNS):
        for layer in network.feature_maps:
            torch.manual_seed(run)
            maps, gradients = activation_and_gradient(network, image, target, layer)
            guided = gradients * (maps > 0) * (gradients > 0)
            guided = guided / np.sqrt(np.mean(guided**2) + EPSILON)
            runs.setdefault(layer, []).append(
                np.maximum(sum(g.mean() * a for a, g in zip(maps, guided, strict=True)), 0)
            )
    for each in dropouts:
        each.eval()
    return [
        np.mean([resize(statistic(cams, axis=0), layer, image.shape) for layer, cams in runs.items()], axis=0)
        for statistic in (np.mean, np.var)
    ]


def mscw_gcam(network, image, target, hertz, floor):
    layer, place, by_scale = network.feature_maps[-1], np.log1p(hertz / 700), []
    bands = np.digitize(place, np.linspace(place[0], place[-1], BANDS + 1)[1:-1])
    for scale in SCALES:
        size, by_band = [round(each * scale) for each in image.shape], []
        for band in range(BANDS):
            alone = torch.tensor(np.where(bands[:, None] == band, image, floor), dtype=torch.float32)
            scaled = functional.interpolate(alone[None, None], size, mode="bilinear")[0, 0].numpy()
            by_band.append(resize(plain(network, scaled, target, layer), layer, image.shape, size))
        by_scale.append(np.mean(by_band, axis=0))
    return np.mean(by_scale, axis=0)
