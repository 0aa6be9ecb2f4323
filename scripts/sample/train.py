"""Trains the sample model on generated images, and exports it. It takes about 20 minutes on one core.

    pip install onnx opencv-python segno torchvision
    python scripts/sample/train.py sample/qr-codes.onnx
"""

import sys

import numpy as np
import onnx
import torch
from network import STRIDE, Network, WithNms
from scenes import Scenes
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_iou, generalized_box_iou_loss

TRAINING_SIDE, EXPORTED_SIDE = 256, 320
STEPS, BATCH = 6000, 16


def loss_of(boxes: Tensor, logits: Tensor, truths: list[Tensor], centres: Tensor) -> Tensor:
    """The cells near a code's centre learn its box, and learn as their score how well they did."""
    targets = torch.zeros_like(logits[:, 0])
    box_losses = []
    for found, target, truth in zip(boxes, targets, truths):
        for box in truth:
            offsets = (centres.T - (box[:2] + box[2:]) / 2).abs()
            near = (offsets <= ((box[2:] - box[:2]) / 5).clamp(min=0.6 * STRIDE)).all(1)
            proposed = found.T[near]
            box_losses.append(generalized_box_iou_loss(proposed, box.expand_as(proposed), "mean"))
            target[near] = box_iou(proposed.detach(), box[None])[:, 0].nan_to_num()
    errors = functional.binary_cross_entropy_with_logits(logits[:, 0], targets, reduction="none")
    return errors.sum() / (targets > 0).sum().clamp(min=1) + 2 * sum(box_losses) / max(len(box_losses), 1)


def train() -> Network:
    scenes = Scenes(seed=1, pool_size=3000)
    network = Network(TRAINING_SIDE).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS, pct_start=0.1)
    losses = []
    for step in range(1, STEPS + 1):
        images, truths = zip(*(scenes.make(TRAINING_SIDE) for _ in range(BATCH)))
        found = network(torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2) / 255)
        loss = loss_of(*found, [torch.from_numpy(truth) for truth in truths], network.centres * STRIDE)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 250 == 0:
            print(f"step {step} of {STEPS}: loss {np.mean(losses[-250:]):.3f}", flush=True)
    return network


def export(trained: Network, path: str) -> None:
    network = Network(EXPORTED_SIDE)
    network.load_state_dict(trained.state_dict())
    torch.onnx.export(
        WithNms(network).eval(),
        (torch.zeros(1, 3, EXPORTED_SIDE, EXPORTED_SIDE),),
        path,
        input_names=["picture"],
        output_names=["detections"],
        dynamic_axes={"detections": {1: "count"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"names": "{0: 'QR code'}"})
    onnx.save(model, path)


if __name__ == "__main__":
    torch.manual_seed(1)
    export(train(), sys.argv[1])
