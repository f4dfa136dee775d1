"""Tiny random encoders of each family, which train in seconds and need no download."""

import string
from pathlib import Path

SAYINGS = (
    "today we think on the ward relieved provoked a was due to interferes with stopped before "
    "bought along had gone long rash fever dry cough drug sign word or not and for of mg daily "
    "patient takes started given no"
)
WORDS = SAYINGS.split()
LETTERS = string.ascii_letters + string.digits + string.punctuation


def tiny_encoder(folder, family="bert"):
    """Write a `bert`, `roberta` or `xlnet` encoder with its tokenizer, and return the folder."""
    import torch
    import transformers as t

    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 64, "max_position_embeddings": 130, "initializer_range": 0.1}
    if family == "bert":
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *LETTERS]
        tokenizer = t.BertTokenizer(_numbered([*pieces, *(f"##{c}" for c in LETTERS)]))
        config = t.BertConfig(vocab_size=len(tokenizer), **sizes)
    elif family == "roberta":
        merges = [(f"Ġ{word[:n]}", word[n]) for word in WORDS for n in range(len(word))]
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", "Ċ", *LETTERS]
        vocabulary = _numbered([*pieces, *map("".join, merges)])
        tokenizer = t.RobertaTokenizer(vocabulary, list(dict.fromkeys(merges)))
        config = t.RobertaConfig(vocab_size=len(tokenizer), type_vocab_size=1, **sizes)
    else:
        special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
        pieces = [*special, "▁", *(f"▁{word}" for word in WORDS), *LETTERS]
        tokenizer = t.XLNetTokenizer([(piece, -1.0) for piece in pieces])
        config = t.XLNetConfig(
            vocab_size=len(tokenizer), d_model=32, n_layer=2, n_head=2, d_inner=64
        )
        config.initializer_range = 0.1
    torch.manual_seed(0)
    t.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def _numbered(pieces):
    return {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
