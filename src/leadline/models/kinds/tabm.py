"""TabM (Gorishniy, Kotelnikov and Babenko, 2025), from its makers' package."""

import copy
from typing import Any, ClassVar

import numpy as np
import tabm
import torch

from leadline.config.models import Range
from leadline.models.encoding import Encoder
from leadline.models.kinds.torch_learner import TorchLearner, gpu_batch_size
from leadline.models.learner import Cost, Encoded, Space, Stop
from leadline.models.preprocessing import Embedding
from leadline.models.stopping import EarlyStopper

CPU_BATCH_SIZE = 128


class TabM(TorchLearner):
    """`k` networks that share most weights, on numbers cut into `pieces` linear spans."""

    defaults: ClassVar[dict[str, Any]] = {
        "k": 8,
        "n_blocks": 2,
        "d_block": 128,
        "dropout": 0.1,
        "pieces": 16,
        "learning_rate": 0.003,
        "weight_decay": 0.01,
        "batch_size": None,
        "epochs": 40,
    }
    space: ClassVar[Space] = {
        "n_blocks": Range(low=1, high=4),
        "dropout": Range(low=0.0, high=0.4),
        "pieces": Range(low=2, high=48, log=True),
        "learning_rate": Range(low=0.0005, high=0.01, log=True),
    }

    def cost(self, rows: int, columns: int) -> Cost:
        return super().cost(rows, columns)._replace(row=100 * columns + 3e4)

    def prepare(self, x: np.ndarray) -> np.ndarray:
        return self.embedding(x)

    def fit(self, rows: Encoded, encoder: Encoder, stop: Stop | None) -> None:
        self.start()
        params, device = self.params, self.spec.device
        batch_size = params["batch_size"] or (
            gpu_batch_size(len(rows.y)) if device == "cuda" else CPU_BATCH_SIZE
        )
        self.embedding = Embedding.fit(rows.x, params["pieces"])
        x, labels, weights = self.tensors(rows)
        shape = {name: params[name] for name in ("k", "n_blocks", "d_block", "dropout")}
        self.module = tabm.TabM.make(n_num_features=x.shape[1], d_out=self.outputs, **shape)
        self.module.to(device)
        optimizer = torch.optim.AdamW(
            self.module.parameters(),
            params["learning_rate"],
            weight_decay=params["weight_decay"],
            fused=True,
        )
        # The running mean of the weights is what predicts: it is steadier than any one step's.
        mean = torch.optim.swa_utils.get_ema_multi_avg_fn(1 - min(batch_size / len(x), 0.1))
        learning, self.module = self.module, copy.deepcopy(self.module)
        held_out = self.tensors(stop.held_out) if stop else None
        stopper = EarlyStopper(self.snapshot, stop.patience if stop else None)
        for epoch in range(1, params["epochs"] + 1):
            for batch in torch.randperm(len(x)).to(device).split(batch_size):
                optimizer.zero_grad()
                self.loss(learning(x[batch]), labels[batch], weights[batch]).backward()
                optimizer.step()
                mean(list(self.module.parameters()), list(learning.parameters()), epoch)
            if held_out and stopper.should_stop(self.held_out_loss(*held_out)):
                break
        if stop:
            self.module.load_state_dict(stopper.best_state)
            self.best_size, self.curves = stopper.best_round, {"held out": stopper.losses}
        self.finish()

    def held_out_loss(self, x: Any, labels: Any, weights: Any) -> float:
        prediction = self.mean_of_heads(x)[:, None]
        is_logged = self.config.objective in ("classes", "poisson")
        outputs = prediction.clamp_min(1e-12).log() if is_logged else prediction
        return self.loss(outputs, labels, weights).item()
