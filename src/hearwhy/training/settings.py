"""How a network is trained, as a recipe's `[training]` table says it."""

from typing import Literal

from pydantic import BaseModel, Field


class TrainingSettings(BaseModel, frozen=True, extra="forbid"):
    """Training stops after `patience` epochs without a better validation score or loss, and keeps the best weights.

    A search (`gtso`, `tangent-search`) moves the weights whose names start with one of `searched`, or else all of
    them, and AdamW trains the rest.

    With fewer held-out recordings than `trust_held_out_from`, their choices would be a lottery. All epochs then run,
    the last is kept, and the network's own threshold stays.
    """

    epochs: int = Field(default=30, ge=1)
    patience: int = Field(default=10, ge=1)
    batch: int = Field(default=32, ge=2)
    optimiser: Literal["adamw", "adam", "gtso", "tangent-search"] = "adamw"
    population: int = Field(default=3, ge=2)
    searched: tuple[str, ...] = ()
    search_rate: float = Field(default=0.3, gt=0)
    learning_rate: float = Field(default=1e-3, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    schedule: Literal["constant", "linear", "cosine", "one-cycle"] = "cosine"
    warm_up: float = Field(default=0.05, ge=0, lt=1)
    loss: Literal["cross-entropy", "class-balanced", "ordinal"] = "cross-entropy"
    label_smoothing: float = Field(default=0.0, ge=0, lt=1)
    select_by: Literal["macro-f1", "uar", "loss"] = "macro-f1"
    validation_share: float = Field(default=0.15, gt=0, le=0.5)
    trust_held_out_from: int = Field(default=0, ge=0)
    mixed_precision: Literal["gpu", "wherever-faster", "off"] = "gpu"
