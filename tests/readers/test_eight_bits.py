import pytest
import torch

from pincite.readers.eight_bits import EightBitLinear

pytestmark = pytest.mark.skipif(not torch.cpu._is_vnni_supported(), reason="the processor has no VNNI")


@torch.inference_mode()
def test_a_huge_activation_does_not_drown_the_others_and_no_token_depends_on_another():
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(256, 96), torch.randn(1, 9, 256)
    states[..., 7] = 200
    linear.weight[:, 7] *= 0.01
    exact, rounded = linear(states), EightBitLinear(linear)
    assert (rounded(states) - exact).norm() < 0.15 * exact.norm()
    assert torch.equal(rounded(states[:, :1]), rounded(states)[:, :1])
