"""The text decoder that Whisper and the speech transformer share. Its parts are named as in Whisper's checkpoints."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from hearwhy.networks.parts.blocks import Attention, Block, attention_over

Pair = tuple[Tensor, Tensor]  # keys and values, shaped (batch, heads, tokens, size)
LEAST_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Memory:
    """What each layer reads of the sound. `real` masks or weighs its tokens. One row serves many texts."""

    layers: list[Pair]
    real: Tensor

    def __getitem__(self, rows: Tensor | slice) -> Memory:
        return Memory([(keys[rows], values[rows]) for keys, values in self.layers], self.real[rows])


class DecoderBlock(Block):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__(width, heads, hidden, key_bias=False)
        self.encoder_attn_layer_norm = nn.LayerNorm(width)
        self.encoder_attn = Attention(width, heads, key_bias=False)

    def step(self, tokens: Tensor, sound: Pair, real: Tensor, past: Pair | None) -> tuple[Tensor, Pair, Tensor]:
        """The tokens after this block, the keys and values so far, and what the tokens asked of the sound with."""
        normed = self.self_attn_layer_norm(tokens)
        keys, values = self.self_attn.keys_and_values(normed)
        if past:
            keys = torch.cat([past[0], keys], dim=2)
            values = torch.cat([past[1], values], dim=2)
        places = torch.arange(keys.shape[2], device=keys.device)
        tokens = tokens + self.self_attn.attend(normed, keys, values, places <= places[-tokens.shape[1] :, None])
        # Texts that share one sound ask it as one long text.
        asking = self.encoder_attn_layer_norm(tokens).reshape(len(real), -1, tokens.shape[-1])
        tokens = tokens + self.encoder_attn.attend(asking, *sound, real[:, None, None, :]).reshape_as(tokens)
        return self.fed_forward(tokens), (keys, values), asking


class Decoder(nn.Module):
    def __init__(self, tokens: int, positions: int, width: int, heads: int, hidden: int, depth: int) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(tokens, width)
        self.embed_positions = nn.Embedding(positions, width)
        self.layers = nn.ModuleList(DecoderBlock(width, heads, hidden) for _ in range(depth))
        self.layer_norm = nn.LayerNorm(width)

    @property
    def blocks(self) -> list[DecoderBlock]:
        return list(self.layers)  # type: ignore[arg-type]

    def remember(self, states: Tensor, real: Tensor) -> Memory:
        return Memory([block.encoder_attn.keys_and_values(states) for block in self.blocks], real)

    def forward(
        self, tokens: Tensor, memory: Memory, past: Sequence[Pair] = (), watched: Sequence[Sequence[int]] = ()
    ) -> tuple[Tensor, list[Pair], list[Tensor]]:
        """The state after each token, the new past, and the attention to the sound of each watched (layer, head)."""
        first = past[0][0].shape[2] if past else 0
        states = self.embed_tokens(tokens) + self.embed_positions.weight[first : first + tokens.shape[1]]
        present: list[Pair] = []
        attention: list[Tensor] = []
        for index, (block, sound) in enumerate(zip(self.blocks, memory.layers, strict=True)):
            states, pair, asking = block.step(states, sound, memory.real, past[index] if past else None)
            present.append(pair)
            heads = [head for layer, head in watched if layer == index]
            if heads:
                query = block.encoder_attn.split(block.encoder_attn.q_proj(asking))[:, heads]
                attention += attention_over(query, sound[0][:, heads], memory.real[:, None, None, :]).unbind(dim=1)
        return self.layer_norm(states), present, attention

    def log_probabilities(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.embed_tokens.weight).float().log_softmax(dim=-1)

    def following(self, memory: Memory, prompt: Sequence[int], texts: Sequence[Sequence[int]]) -> list[Tensor]:
        """For each text after the prompt: the log-probabilities at each of its tokens, and after its last."""
        longest = max(map(len, texts))
        device = memory.real.device
        tokens = torch.tensor([[*prompt, *text, *[0] * (longest - len(text))] for text in texts], device=device)
        states = self(tokens, memory)[0][:, len(prompt) - 1 :]
        counts = [len(text) + 1 for text in texts]
        wanted = torch.cat([row[:count] for row, count in zip(states, counts, strict=True)])
        return list(self.log_probabilities(wanted).split(counts))


@dataclass(frozen=True, eq=False)
class Written:
    """Tokens without the end, each one's log-probability, and its attention shaped (tokens, heads, sound)."""

    tokens: list[int]
    log_probabilities: list[float]
    attention: list[Tensor]

    def loop(self) -> tuple[int, int] | None:
        """If it ends by going round and round: how many tokens come before that, and how many make one round."""
        tokens = self.tokens
        for period in range(1, len(tokens) // LEAST_ROUNDS + 1):
            start = len(tokens) - period
            while start and tokens[start - 1] == tokens[start - 1 + period]:
                start -= 1
            if len(tokens) - start >= LEAST_ROUNDS * period:
                return start, period
        return None

    def first(self, count: int) -> Written:
        return Written(self.tokens[:count], self.log_probabilities[:count], self.attention[:count])


def write_greedily(
    decoder: Decoder,
    memory: Memory,
    prompts: Sequence[Sequence[int]],
    *,
    end: int,
    most: Sequence[int],
    banned: Sequence[int] = (),
    watched: Sequence[Sequence[int]] = (),
) -> list[Written]:
    """The likeliest token each time, up to `most` of them. `memory` has a row for each prompt, or one for all."""
    written = [Written([], [], []) for _ in prompts]
    rows = list(range(len(prompts)))
    past: list[Pair] = []
    tokens = torch.tensor(prompts, device=memory.real.device)
    is_shared = len(memory.real) < len(prompts)
    while rows:
        states, present, attention = decoder(tokens, memory, past, watched)
        scores = decoder.log_probabilities(states[:, -1])
        scores[:, list(banned)] = -torch.inf
        best = scores.max(dim=-1)
        going = []
        looks = torch.stack(attention, dim=1)[:, :, -1].cpu() if attention else None
        for at, (row, token, score) in enumerate(zip(rows, best.indices.tolist(), best.values.tolist(), strict=True)):
            if token != end and len(written[row].tokens) < most[row]:
                written[row].tokens.append(token)
                written[row].log_probabilities.append(score)
                if looks is not None:
                    written[row].attention.append(looks[at])
                going.append(at)
        tokens = best.indices[going, None]
        past = present
        if len(going) < len(rows):
            rows = [rows[at] for at in going]
            past = [(keys[going], values[going]) for keys, values in present]
            memory = memory if is_shared else memory[torch.tensor(going, dtype=torch.long)]
    return written


def chosen(log_probabilities: Tensor, tokens: Sequence[int]) -> Tensor:
    return log_probabilities[range(len(tokens)), list(tokens)]
