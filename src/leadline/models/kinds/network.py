"""A plain PyTorch network, trained on the full batch."""

from itertools import pairwise
from typing import Any, ClassVar

import torch
from torch import nn

from leadline.config.models import Range
from leadline.models.encoding import Encoder
from leadline.models.kinds.torch_learner import TorchLearner
from leadline.models.learner import Encoded, Space, Stop
from leadline.models.stopping import EarlyStopper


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
        losses, stopper = [], EarlyStopper(self.snapshot, self.params["patience"])
        for epoch in range(1, self.params["epochs"] + 1):
            optimizer.zero_grad()
            loss = self.loss(self.forward(x), labels, weights)
            loss.backward()
            optimizer.step()
            losses.append(loss.detach())
            if epoch % self.params["check_every"] and epoch < self.params["epochs"]:
                continue
            if stopper.should_stop(loss.item()):
                break
            if stopper.rounds_without_gain:
                optimizer.param_groups[0]["lr"] /= 2
        self.module.load_state_dict(stopper.best_state)
        self.curves = {"training": torch.stack(losses).tolist()}
        self.finish()
