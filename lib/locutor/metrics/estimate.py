"""A figure with its uncertainty."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from locutor.arrays import Array


@dataclass(frozen=True)
class Estimate:
    """A figure with its percentile interval, whose ends are NaN where resampling is impossible."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, replicates: Array, confidence: float) -> Self:
        valid = replicates[~np.isnan(replicates)]
        if not len(valid):
            return cls(float(value), np.nan, np.nan)
        low, high = np.quantile(valid, [(1 - confidence) / 2, (1 + confidence) / 2]).round(10) + 0.0
        return cls(float(value), float(low), float(high))

    @property
    def known(self) -> bool:
        """Whether it has an interval."""
        return not np.isnan(self.low)

    def text(self, form: str = "z.2f") -> str:
        ends = f" [{self.low:{form}}, {self.high:{form}}]" if self.known else ""
        return f"{self.value:{form}}{ends}"
