"""Texts as unit vectors, for CLINIC-GENIE's search over cases, and for how near two words are in meaning."""

import numpy as np
import torch
from tokenizers import Tokenizer

from hearwhy.core.audio import Array
from hearwhy.core.pretrained import TEXT_EMBEDDER
from hearwhy.networks.checkpoints import reading
from hearwhy.networks.hub import required_file
from hearwhy.networks.parts.bert import load_bert
from hearwhy.parallel.pacing import parts

AT_ONCE = 32


class TextEmbedder:
    """It remembers what it has embedded, in memory only."""

    def __init__(self) -> None:
        with reading(TEXT_EMBEDDER, ("bert",)) as config:
            self.network = load_bert(TEXT_EMBEDDER, config)
        self.tokenizer = Tokenizer.from_file(str(required_file(TEXT_EMBEDDER, "tokenizer.json")))
        self.known: dict[str, Array] = {}
        self.tokenizer.enable_padding()
        self.tokenizer.enable_truncation(config["max_position_embeddings"])

    @torch.no_grad()
    def __call__(self, texts: list[str]) -> Array:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        for batch in parts(new, AT_ONCE):
            encoded = self.tokenizer.encode_batch(batch)
            tokens = torch.tensor([each.ids for each in encoded])
            real = torch.tensor([each.attention_mask for each in encoded], dtype=torch.bool)
            total = (self.network(tokens, real) * real[..., None]).sum(dim=1)
            vectors = torch.nn.functional.normalize(total, dim=1).numpy()
            self.known.update(zip(batch, vectors, strict=True))
        return np.array([self.known[text] for text in texts])
