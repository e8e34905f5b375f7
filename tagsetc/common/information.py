"""How much one column tells about another (Quinlan 1993)."""

import numpy as np
from numpy.typing import NDArray


def entropy(codes: NDArray[np.int64]) -> float:
    shares = np.unique(codes, return_counts=True)[1] / len(codes)
    return float(-(shares * np.log2(shares)).sum())


def information_gain(feature: NDArray[np.int64], classes: NDArray[np.int64]) -> float:
    """In bits."""
    joint = (feature.astype(np.int64) + 1) * (int(classes.max()) + 1) + classes
    return max(0.0, entropy(classes) + entropy(feature) - entropy(joint))


def gain_ratio(feature: NDArray[np.int64], classes: NDArray[np.int64]) -> float:
    """The gain for each bit of the feature itself, so that a feature with many values has no advantage."""
    split = entropy(feature)
    return information_gain(feature, classes) / split if split > 0 else 0.0
