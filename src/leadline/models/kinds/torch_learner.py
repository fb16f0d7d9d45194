"""What the PyTorch kinds share."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from leadline.core.errors import UserError
from leadline.metrics.losses import MAX_LOG_RATE
from leadline.metrics.target import normalised
from leadline.models.learner import Cost, Encoded, Learner, no_cuda

PREDICTED_AT_ONCE = 4096


class OnTorch(Learner):
    dtype = np.float32
    bytes_per_cell = 200
    needs_standard_labels = True

    def check_device(self) -> None:
        if not torch.cuda.is_available():
            raise UserError(no_cuda("PyTorch"))


class TorchLearner(OnTorch):
    """A module's output is (rows, heads, outputs). Its heads' predictions are averaged."""

    extra_objectives = ("poisson", "quantile")
    size_argument = "epochs"
    module: Any

    @property
    def outputs(self) -> int:
        return self.config.classes or 1

    def cost(self, rows: int, columns: int) -> Cost:
        return Cost(self.size * (1e6 + 1e4 * rows), 100 * columns + 2e3)

    def start(self) -> None:
        torch.set_num_threads(1)
        torch.manual_seed(self.config.seed)
        # Weights of dead units decay into denormal numbers, which are many times slower.
        torch.set_flush_denormal(True)

    def finish(self) -> None:
        torch.set_flush_denormal(False)
        self.module.cpu().eval()

    def prepare(self, x: np.ndarray) -> np.ndarray:
        return x

    def tensors(self, rows: Encoded) -> list[Any]:
        weights = (
            np.ones(len(rows.y)) if rows.weights is None else rows.weights / rows.weights.mean()
        )
        labels = rows.y.astype(np.int64 if self.config.classes else np.float32)
        arrays = np.ascontiguousarray(self.prepare(rows.x)), labels, weights.astype(np.float32)
        return [torch.from_numpy(array).to(self.spec.device) for array in arrays]

    def forward(self, x: Any) -> Any:
        return self.module(x).reshape(len(x), -1, self.outputs)

    def loss(self, outputs: Any, labels: Any, weights: Any) -> Any:
        labels = labels[:, None].expand(outputs.shape[:2])
        if self.config.classes:
            losses = functional.cross_entropy(outputs.transpose(1, 2), labels, reduction="none")
        elif self.config.objective == "poisson":
            losses = self.inverse_link(outputs[..., 0]) - labels * outputs[..., 0]
        else:
            errors = outputs[..., 0] - labels
            losses = errors**2 if self.config.objective == "squared" else errors.abs()
            if self.config.objective == "quantile":
                losses = losses + (1 - 2 * self.config.quantile) * errors
        return (losses.mean(dim=1) * weights).mean()

    def inverse_link(self, outputs: Any) -> Any:
        if self.config.objective == "poisson":
            return outputs.clamp_max(MAX_LOG_RATE).exp()
        return outputs.softmax(-1) if self.config.classes else outputs

    def mean_of_heads(self, x: Any) -> Any:
        """(rows, outputs) probabilities or values, with dropout off."""
        self.module.eval()
        with torch.no_grad():
            batches = (self.forward(batch) for batch in x.split(PREDICTED_AT_ONCE))
            return torch.cat([self.inverse_link(batch).mean(1) for batch in batches])

    def snapshot(self) -> dict[str, Any]:
        return {name: value.clone() for name, value in self.module.state_dict().items()}

    def predict(self, x: Any, size: int | None = None) -> np.ndarray:
        prediction = self.mean_of_heads(torch.from_numpy(np.ascontiguousarray(self.prepare(x))))
        values = prediction.double().nan_to_num(1e-9, 1e30, -1e30).numpy()
        return normalised(values) if self.config.classes else values


def gpu_batch_size(rows: int) -> int:
    """A GPU takes a batch of thousands as fast as one of a hundred, but an epoch needs steps."""
    return int(np.clip(2 ** np.floor(np.log2(rows / 64)), 256, 4096))
