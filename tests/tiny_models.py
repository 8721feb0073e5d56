"""Tiny random checkpoints, built offline, that go through the same code as the real ones."""

import json
import string

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import BartConfig, BartForConditionalGeneration, BertConfig, BertModel

from d2s_eval.engine.deckwriter.ranker import Ranker
from d2s_eval.engine.dense import RetrieverHead
from d2s_eval.engine.files import file_sha256
from d2s_eval.engine.sentence_scorer import SentenceScorer
from d2s_eval.engine.summaries.lexicon import Lexicon
from d2s_eval.engine.summaries.network import AttentionNetwork

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
CHARACTERS = string.ascii_lowercase + string.digits
VOCABULARY = [*SPECIAL, *CHARACTERS, *(f"##{character}" for character in CHARACTERS), ".", ","]
WIDTH = 32


def build_tiny_models(folder):
    """The checkpoints, and random weights in place of the shipped ones."""
    save_checkpoint(tiny_bart(), folder / "bart")
    save_checkpoint(tiny_bert(), folder / "bert")
    save_checkpoint(tiny_bert(), folder / "embedder")
    layer = "adapter.model.decoder.layers.0.fc1"
    extractor = (
        AttentionNetwork(3, 2).state_dict() | Lexicon(["", "moss", "rain"], torch.rand(2, 3)).weights()
    )
    weights = {
        "retriever": RetrieverHead(torch.eye(WIDTH)).state_dict(),
        "bertsummext": SentenceScorer(WIDTH).state_dict(),
        "deckwriter": Ranker(WIDTH).state_dict(),
        "attention-extractor": extractor,
        "attention-extractor-faithful": extractor,
        "bartkeyword": {f"{layer}.up": torch.randn(64, 2), f"{layer}.down": torch.randn(2, WIDTH)},
        "bartsumm": {f"{layer}.up": torch.randn(64, 2), f"{layer}.down": torch.randn(2, WIDTH)},
    }
    (folder / "weights").mkdir()
    for name, tensors in weights.items():
        save_file(tensors, path := folder / "weights" / f"{name}.safetensors")
        path.with_suffix(".json").write_text(json.dumps({"settings": {"weights_sha256": file_sha256(path)}}))
    return folder


def tiny_bart(seed=0):
    torch.manual_seed(seed)
    config = BartConfig(
        vocab_size=len(VOCABULARY),
        d_model=WIDTH,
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


def tiny_bert():
    torch.manual_seed(0)
    return BertModel(
        BertConfig(
            vocab_size=len(VOCABULARY),
            hidden_size=WIDTH,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=32,
        )
    )


def save_checkpoint(model, folder):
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
