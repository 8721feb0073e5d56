import pytest
import torch

from engine.int8 import Int8Linear
from engine.runtime import Runtime

pytestmark = pytest.mark.skipif(Runtime.fastest("cpu").precision != "int8", reason="needs an x86 processor")


def test_each_token_is_close_to_float32_whatever_the_size_of_its_neighbours():
    torch.manual_seed(0)
    linear = torch.nn.Linear(256, 48).requires_grad_(False)
    states = torch.randn(2, 4, 256) * torch.tensor([0, 0.01, 1, 1000])[:, None]
    errors = (Int8Linear(linear)(states) - linear(states)).norm(dim=2)
    assert (errors <= 0.02 * (linear(states) - linear.bias).norm(dim=2)).all()


def test_the_largest_products_do_not_overflow():
    linear = torch.nn.Linear(256, 48).requires_grad_(False)
    linear.weight.fill_(1)
    states = torch.tensor([[1.0], [-1.0]]).expand(2, 256)
    torch.testing.assert_close(Int8Linear(linear)(states), linear(states))
