import random
from copy import deepcopy

import pytest
import torch
from transformers import BertConfig, BertModel, RobertaConfig, RobertaModel

from d2s_eval.engine.checkpoints import Checkpoint
from d2s_eval.engine.encoder import Encoder, FrozenEncoder
from d2s_eval.engine.packed_bert import PackedBert
from d2s_eval.engine.runtime import Runtime
from tests.tiny_models import VOCABULARY, save_checkpoint

INT8 = Runtime.fastest("cpu")
SHAPE = {
    "vocab_size": len(VOCABULARY),
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
    "initializer_range": 0.2,  # Large enough for attention to matter.
}

pytestmark = pytest.mark.skipif(INT8.precision != "int8", reason="PackedBert runs on x86 only.")


@pytest.fixture
def bert():
    torch.manual_seed(0)
    model = BertModel(BertConfig(**SHAPE)).eval().requires_grad_(False)
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            torch.nn.init.normal_(parameter, std=0.1)
    return model


@pytest.fixture
def batch():
    draw = random.Random(0)
    return [draw.choices(range(len(VOCABULARY)), k=length) for length in (9, 9, 9, 1, 40, 5, 5, 9)]


@pytest.mark.parametrize(("runtime", "tolerance"), [(INT8.exact(), 1e-5), (INT8, 0.15)])
def test_each_text_gets_what_transformers_gives_it_alone(bert, batch, runtime, tolerance):
    expected = torch.cat([bert(torch.tensor([text])).last_hidden_state.mean(dim=1) for text in batch])
    torch.testing.assert_close(PackedBert(bert, runtime).pool(batch), expected, atol=tolerance, rtol=0)


def test_a_text_does_not_depend_on_its_batch_in_int8(bert, batch):
    packed = PackedBert(deepcopy(bert), INT8)
    torch.testing.assert_close(packed.pool(batch), torch.cat([packed.pool([text]) for text in batch]))


@pytest.mark.parametrize("kind", ["bert", "roberta"])  # RoBERTa counts its positions in another way.
def test_a_frozen_encoder_equals_one_that_can_be_tuned(bert, tmp_path, kind):
    save_checkpoint(bert if kind == "bert" else RobertaModel(RobertaConfig(**SHAPE)), tmp_path)
    texts = [f"moss {'rain ' * (count % 7)}{count}" for count in range(120)] + ["moss 0", ""]
    frozen, stock = (
        encoder(Checkpoint(str(tmp_path), None), 30, INT8.exact()).encode(texts)
        for encoder in (FrozenEncoder, Encoder)
    )
    torch.testing.assert_close(frozen, stock)
