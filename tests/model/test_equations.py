"""Each module against the paper's equations, written out again in plain tensor algebra."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from glinet.architecture import Architecture
from glinet.network.adapters import AdaptedLinear, merge_adapters
from glinet.network.exchange import Exchange
from glinet.network.fusion import AdaptiveFusion
from glinet.network.glinet import Glinet
from glinet.network.global_branch import GlobalBranch
from glinet.network.head import GlinetHead, Logits
from glinet.network.local_branch import LesionRegionDetector, PromptReceiver
from glinet.network.loss import Targets, detection_loss, joint_loss

WIDTH, CHANNELS = 12, (8, 16, 24, 32)


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def fc(layer, x):
    return x @ layer.weight.T + layer.bias


def feature_maps():
    return [torch.randn(2, channels, 16 >> stage, 16 >> stage) for stage, channels in enumerate(CHANNELS)]


def pictures(count=2, size=224):
    return torch.randint(0, 256, (count, size, size, 3), dtype=torch.uint8)


@pytest.mark.parametrize("backbone", [Architecture.backbone, "mobilenetv3_large_100.ra_in1k"])
def test_eq_1_the_backbone_gives_maps_at_a_quarter_to_a_thirty_second(backbone):
    network = Glinet(Architecture(backbone), 3, None).eval()
    assert [feature.shape[2:] for feature in network.backbone(pictures(1))] == [(56, 56), (28, 28), (14, 14), (7, 7)]
    assert network(pictures(1)).attention.shape == (1, 56, 56)


def test_eqs_5_and_6_global_branch():
    branch, deepest, fed_back = GlobalBranch(32, WIDTH).eval(), torch.randn(2, 32, 3, 3), torch.randn(2, WIDTH)
    g = branch.convs(deepest).sum(dim=(2, 3)) / 9 + fed_back
    expected = torch.sigmoid(fc(branch.extractor.second, torch.relu(fc(branch.extractor.first, g))))
    assert_close(branch(branch.pool(deepest), fed_back), expected)


def test_eq_7_prompt_receiver():
    receiver, features, prompt = PromptReceiver(WIDTH), torch.randn(2, WIDTH, 4, 5), torch.rand(2, WIDTH)
    assert_close(receiver(features, prompt), features, atol=0.3, rtol=0.1, msg="the gate must start open")
    torch.nn.init.normal_(receiver.gate.weight)
    expected = torch.einsum("bchw,bc->bchw", features, torch.relu(fc(receiver.gate, prompt)))
    assert_close(receiver(features, prompt), expected)


def test_eq_8_region_detector():
    detector, x = LesionRegionDetector(WIDTH), torch.randn(2, WIDTH, 4, 5)
    logits, region = detector(x)
    attention = torch.sigmoid(detector.second(torch.relu(detector.first(x))))[:, 0]
    assert_close(logits.sigmoid(), attention)
    assert_close(region, torch.einsum("bhw,bchw->bc", attention, x) / (attention.sum(dim=(1, 2))[:, None] + 1))


def test_eq_9_exchange():
    lem, p, r = Exchange(WIDTH), torch.rand(2, WIDTH), torch.randn(2, WIDTH)
    to_global, to_local = lem(p, r)
    assert_close(to_global, p + torch.relu(fc(lem.prompt_to_global, p) + fc(lem.region_to_global, r)))
    assert_close(to_local, r + torch.relu(fc(lem.prompt_to_local, p) + fc(lem.region_to_local, r)))


def test_eqs_10_and_11_fusion_weights_add_up_to_one():
    afe, g, local = AdaptiveFusion(WIDTH), torch.randn(2, WIDTH), torch.randn(2, WIDTH)
    afe.balance.data = torch.logit(torch.tensor(0.8))
    assert_close(afe(g, local), torch.relu(fc(afe.enhance, 0.8 * g + 0.2 * local)))


def test_eqs_2_to_4_and_12_two_rounds_with_shared_weights():
    head, maps = GlinetHead(CHANNELS, 3, Architecture(width=WIDTH)).eval(), feature_maps()
    torch.nn.init.normal_(head.local_branch.receiver.gate.weight)
    pooled, merged = head.global_branch.pool(maps[-1]), head.local_branch.pyramid(maps)
    prompt = head.global_branch.extractor(pooled)
    to_global, to_local = head.exchange(prompt, head.local_branch(merged, prompt)[1])
    attention, region = head.local_branch(merged, to_local)
    fused = head.fusion(*head.exchange(head.global_branch.extractor(pooled + to_global), region))
    assert_close(head(maps), Logits(fc(head.classifier, fused), attention))


def test_eqs_13_to_15_joint_loss():
    logits, y = Logits(torch.randn(2, 3), torch.randn(2, 4, 4)), (torch.rand(2, 4, 4) > 0.5).float()
    a, everywhere = logits.attention.sigmoid(), torch.tensor([True, True])
    eq_13 = -(y * a.log() + (1 - y) * (1 - a).log()).mean()
    eq_14 = -logits.classes.softmax(dim=1)[[0, 1], [2, 0]].log().mean()
    dice = (1 - (2 * (a * y).sum(dim=(1, 2)) + 1) / ((a + y).sum(dim=(1, 2)) + 1)).mean()
    targets = Targets(torch.tensor([2, 0]), y, everywhere)
    assert_close(detection_loss(logits.attention, y, everywhere, dice_weight=0), eq_13)
    assert_close(joint_loss(logits, targets, class_weight=0.3), eq_13 + dice + 0.3 * eq_14)
    assert_close(joint_loss(logits, targets, class_weight=0.3, detection_weight=0), 0.3 * eq_14)


def test_a_lesion_without_a_mask_only_asks_for_attention_somewhere():
    def loss(lit):
        logits = torch.full((1, 56, 56), -9.0)
        logits[0][lit] = 9
        return detection_loss(logits, torch.zeros(1, 56, 56), torch.tensor([False]))

    assert_close(loss(np.s_[20:30, 30:40]), loss(np.s_[:]))
    assert loss(np.s_[20:30, 30:40]) < 0.001
    assert min(loss(np.s_[:0]), loss(np.s_[:8]), loss(np.s_[25, 25])) > 0.5, "neither the border nor one pixel will do"


@pytest.mark.parametrize(
    "change",
    [{"adapter_rank": 2}, {"plain": True}, *({"without": (part,)} for part in ("GB", "LB", "LEM", "AFE"))],
    ids=str,
)
def test_every_trainable_parameter_gets_a_gradient(change):
    network = Glinet(replace(Architecture(size=64), **change), 3, None).train()
    trainable = {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
    optimiser = torch.optim.Adam(trainable.values(), 1e-3)
    targets = Targets(torch.tensor([0, 1, 2, 1]), (torch.rand(4, 64, 64) > 0.7).float(), torch.tensor([1, 1, 0, 1]) > 0)
    for _ in range(2):  # an adapter starts at zero, so its first half learns from the second step on
        optimiser.zero_grad()
        joint_loss(network(pictures(4, 64)), targets, 0.5).backward()
        optimiser.step()
    silent = {name for name, parameter in trainable.items() if parameter.grad is None or not parameter.grad.any()}
    unused = {"GB": "exchange.prompt_to", "LB": "exchange.region_to"}.get(change.get("without", [""])[0])
    assert {name for name in silent if not (unused and unused in name)} == set()  # weights on an absent branch's zeros
    assert any(name.startswith("backbone") for name in trainable) == ("adapter_rank" in change)


def test_merging_the_adapters_changes_no_output():
    network, batch = Glinet(Architecture(size=64, adapter_rank=2), 3, None).eval(), pictures(1, 64)
    for layer in network.modules():
        if isinstance(layer, AdaptedLinear):
            torch.nn.init.normal_(layer.up.weight, std=0.05)
    before = network(batch)
    merge_adapters(network)
    assert not any(isinstance(layer, AdaptedLinear) for layer in network.modules())
    assert_close(network(batch), before, atol=1e-4, rtol=1e-4)
