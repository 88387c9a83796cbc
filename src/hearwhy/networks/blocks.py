"""The pre-norm transformer block that Whisper, ViT and AST share. Its parts are named as in Whisper's checkpoints."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hearwhy.networks.dense import Dense


class Attention(nn.Module):
    """Fused attention gives no weights, so they are worked out whenever something is hooked to `weights`."""

    def __init__(self, width: int, heads: int, *, key_bias: bool) -> None:
        super().__init__()
        self.heads = heads
        self.q_proj = Dense(width, width)
        self.k_proj = Dense(width, width, bias=key_bias)
        self.v_proj = Dense(width, width)
        self.out_proj = Dense(width, width)
        self.weights = nn.Identity()

    def forward(self, tokens: Tensor, real: Tensor | None) -> Tensor:
        query, key, value = (self.split(project(tokens)) for project in (self.q_proj, self.k_proj, self.v_proj))
        mask = None if real is None else real[:, None, None, :]
        if self.weights._forward_hooks:
            scores = query @ key.mT / query.shape[-1] ** 0.5
            mixed = (
                self.weights((scores if mask is None else scores.masked_fill(~mask, -torch.inf)).softmax(dim=-1))
                @ value
            )
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=mask)
        return self.out_proj(mixed.transpose(1, 2).flatten(2))

    def split(self, tokens: Tensor) -> Tensor:
        return tokens.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class Block(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, *, key_bias: bool = True, epsilon: float = 1e-5) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(width, epsilon)
        self.self_attn = Attention(width, heads, key_bias=key_bias)
        self.final_layer_norm = nn.LayerNorm(width, epsilon)
        self.fc1, self.activation, self.fc2 = Dense(width, hidden), nn.GELU(), Dense(hidden, width)

    def forward(self, tokens: Tensor, real: Tensor | None = None) -> Tensor:
        tokens = tokens + self.self_attn(self.self_attn_layer_norm(tokens), real)
        return tokens + self.fc2(self.activation(self.fc1(self.final_layer_norm(tokens))))
