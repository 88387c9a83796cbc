"""BERT on torch's own layers. transformers takes longer to import than a naming test takes to score."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from hearwhy.networks.checkpoints import read_tensors

# Each part of torch's layer, and the checkpoint's parts that it is made of.
PARTS = {
    "self_attn.in_proj_": ("attention.self.query.", "attention.self.key.", "attention.self.value."),
    "self_attn.out_proj.": ("attention.output.dense.",),
    "norm1.": ("attention.output.LayerNorm.",),
    "linear1.": ("intermediate.dense.",),
    "linear2.": ("output.dense.",),
    "norm2.": ("output.LayerNorm.",),
}


class Bert(nn.Module):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        width = config["hidden_size"]
        epsilon = config["layer_norm_eps"]
        self.embeddings = nn.ModuleDict(
            {
                "word_embeddings": nn.Embedding(config["vocab_size"], width),
                "position_embeddings": nn.Embedding(config["max_position_embeddings"], width),
                "token_type_embeddings": nn.Embedding(config["type_vocab_size"], width),
                "LayerNorm": nn.LayerNorm(width, epsilon),
            }
        )
        sizes = (width, config["num_attention_heads"], config["intermediate_size"])
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(*sizes, activation="gelu", layer_norm_eps=epsilon, batch_first=True)
            for _ in range(config["num_hidden_layers"])
        )

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        states = self.embeddings["word_embeddings"](tokens)
        states = states + self.embeddings["position_embeddings"](torch.arange(tokens.shape[1]))
        states = states + self.embeddings["token_type_embeddings"](torch.zeros_like(tokens))
        states = self.embeddings["LayerNorm"](states)
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=~real)
        return states


def load_bert(checkpoint: str, config: Mapping[str, Any]) -> Bert:
    with torch.device("meta"):
        network = Bert(config)
    sources = {name: [name] for name in network.embeddings.state_dict(prefix="embeddings.")}
    for at in range(len(network.layers)):
        for own, theirs in PARTS.items():
            for kind in ("weight", "bias"):
                sources[f"layers.{at}.{own}{kind}"] = [f"encoder.layer.{at}.{each}{kind}" for each in theirs]
    stored = read_tensors(checkpoint, [name for names in sources.values() for name in names], ("",))
    weights = {own: torch.cat([stored[name] for name in names]) for own, names in sources.items()}
    network.load_state_dict(weights, assign=True)
    return network.eval()
