"""What a metric knows of the rows that it scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from leadline.metrics.formulas import Weights


@dataclass
class Truth:
    labels: np.ndarray
    weights: Weights = None
    groups: np.ndarray | None = None  # Codes of the groups or series whose scores are averaged.
    scales: np.ndarray | None = None  # Each row's series' usual step, or NaN if it has none.
    columns: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: list["Truth"]) -> "Truth":
        def join(values: list[Any]) -> Any:
            return None if values[0] is None else np.concatenate(values)

        arrays = zip(*((p.labels, p.weights, p.groups, p.scales) for p in parts), strict=True)
        labels, weights, groups, scales = (join(list(values)) for values in arrays)
        columns = {name: join([part.columns[name] for part in parts]) for name in parts[0].columns}
        return cls(labels, weights, groups, scales, columns)

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, positions: np.ndarray | slice) -> "Truth":
        weights, groups, scales = (
            None if values is None else values[positions]
            for values in (self.weights, self.groups, self.scales)
        )
        columns = {name: values[positions] for name, values in self.columns.items()}
        return Truth(self.labels[positions], weights, groups, scales, columns)

    def each_group(self) -> Iterator[np.ndarray]:
        assert self.groups is not None
        order = np.argsort(self.groups, kind="stable")
        yield from np.split(order, np.flatnonzero(np.diff(self.groups[order])) + 1)
