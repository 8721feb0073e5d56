"""Tiny random checkpoints, built offline, that go through the same code as the real ones."""

import string

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import BartConfig, BartForConditionalGeneration, BertConfig, BertModel

from engine.sentence_scorer import SentenceScorer
from engine.systems import SYSTEMS, default_settings

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
CHARACTERS = string.ascii_lowercase + string.digits
VOCABULARY = [*SPECIAL, *CHARACTERS, *(f"##{character}" for character in CHARACTERS), ".", ","]
BERT_WIDTH = 768  # That of the real model, so that the shipped head fits.


def tiny_settings(folder):
    """Build the checkpoints in `folder`, and return each system's settings by its name."""
    bart = _save(tiny_bart(), folder / "bart")
    bert = _save(_tiny_bert(BERT_WIDTH), folder / "bert")
    embedder = _save(_tiny_bert(32), folder / "embedder")
    systems = {name: default_settings(name) for name in SYSTEMS}
    for settings in systems.values():
        settings["retriever"] |= embedder
        if "decoding" in settings:
            settings |= bart | {"max_input_tokens": 128}
            settings["decoding"] |= {"min_length": 10, "max_length": 20}
        else:
            settings |= bert | {"max_input_tokens": 32}
    return systems


def tiny_head(settings):
    """An untrained head for bertsummext, to pass as `weights`."""
    torch.manual_seed(0)
    return SentenceScorer(BertConfig.from_pretrained(settings["model"]).hidden_size).to_bytes()


def tiny_bart(seed=0):
    torch.manual_seed(seed)
    config = BartConfig(
        vocab_size=len(VOCABULARY),
        d_model=32,
        encoder_layers=2,
        decoder_layers=2,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_ffn_dim=64,
        decoder_ffn_dim=64,
        max_position_embeddings=128,
        init_std=0.3,  # Large enough for the output to depend on the input.
    )
    model = BartForConditionalGeneration(config).eval()
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.1)
    model.final_logits_bias[0, [0, 1, 3]] = -100  # Special tokens would decode to no text.
    return model


def _tiny_bert(width):
    torch.manual_seed(0)
    return BertModel(
        BertConfig(
            vocab_size=len(VOCABULARY),
            hidden_size=width,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=32,
        )
    )


def _save(model, folder):
    model.save_pretrained(folder)
    vocabulary = {token: index for index, token in enumerate(VOCABULARY)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="<unk>"))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.decoder = decoders.WordPiece()
    tokenizer.save(str(folder / "tokenizer.json"))
    return {"model": str(folder), "revision": None}
