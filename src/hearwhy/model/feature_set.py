"""Features that another program computes, which a model reads in the place of views and measures."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel

from hearwhy.core.audio import Array
from hearwhy.core.recording import Utterance
from hearwhy.measures.egemaps import EXTRACTING_S, egemaps
from hearwhy.networks.config import FeatureSource
from hearwhy.parallel.workers import in_processes


class FeatureSet(BaseModel, frozen=True, extra="forbid"):
    source: FeatureSource
    names: tuple[str, ...]

    def of(self, utterances: Sequence[Utterance]) -> Iterator[Array]:
        """A table's features must have been joined to the recordings."""
        if self.source == "table":
            return (np.array(each.described.features, dtype=np.float32) for each in utterances)
        sounds = [each.speech for each in utterances]
        return in_processes(egemaps, sounds, work_s=EXTRACTING_S * sum(each.duration for each in sounds))
