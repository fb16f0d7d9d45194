"""A plain PyTorch network, trained on the full batch."""

import math
from itertools import pairwise
from typing import Any, ClassVar

import torch
from torch import nn

from leadline.config.models import Range
from leadline.models.encoding import Encoder
from leadline.models.kinds.torch_learner import TorchLearner
from leadline.models.learner import Encoded, Space, Stop


class Network(TorchLearner):
    """ReLU layers with dropout, under Adam.

    Every `check_every` epochs it keeps the weights if the training loss is the best so far, and
    otherwise halves the rate. It predicts with the kept weights. `patience` failed checks in a row
    end the training. Layers are one wider than the input, unless `width` says otherwise.
    """

    defaults: ClassVar[dict[str, Any]] = {
        "layers": 2,
        "width": None,
        "dropout": 0.3,
        "learning_rate": 0.02,
        "epochs": 1000,
        "check_every": 100,
        "patience": None,
    }
    space: ClassVar[Space] = {
        "layers": Range(low=1, high=3),
        "dropout": Range(low=0.0, high=0.5),
        "learning_rate": Range(low=0.001, high=0.05, log=True),
    }

    def build(self, inputs: int) -> Any:
        widths = [inputs, *[self.params["width"] or inputs + 1] * self.params["layers"]]
        layers = []
        for before, after in pairwise(widths):
            layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(self.params["dropout"])]
        return nn.Sequential(*layers, nn.Linear(widths[-1], self.outputs))

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        self.start()
        x, labels, weights = self.tensors(rows)
        self.module = self.build(x.shape[1]).to(self.spec.device)
        optimizer = torch.optim.Adam(
            self.module.parameters(), self.params["learning_rate"], fused=True
        )
        losses, best, kept, failures = [], math.inf, self.snapshot(), 0
        for epoch in range(1, self.params["epochs"] + 1):
            optimizer.zero_grad()
            loss = self.loss(self.forward(x), labels, weights)
            loss.backward()
            optimizer.step()
            losses.append(loss.detach())
            if epoch % self.params["check_every"] and epoch < self.params["epochs"]:
                continue
            if loss.item() < best:
                best, kept, failures = loss.item(), self.snapshot(), 0
            else:
                optimizer.param_groups[0]["lr"] /= 2
                if (failures := failures + 1) == self.params["patience"]:
                    break
        self.module.load_state_dict(kept)
        self.curves = {"training": torch.stack(losses).tolist()}
        self.finish()
