"""What it counts that one label follows another."""

from typing import NamedTuple

import numpy as np

from tagsetc.tagging.crf.hashing import Floats, Numbers
from tagsetc.tagging.kernels import inner_kernel, kernel

# Two labels agree in an attribute, they differ, or one of them lacks it.
AGREEMENTS = 3


class Transitions(NamedTuple):
    """Each view sorts the labels into classes, such as parts of speech, and has a weight for each two classes.

    `offsets[label, 0, view]` is the label's term in the number of that weight if it comes first, and
    `offsets[label, 1, view]` if it comes second. The first `n_agreeing` views also tell apart in which attributes the
    two agree: `values[label, attribute]` is 0 for one that it lacks.
    """

    offsets: Numbers
    values: Numbers
    n_agreeing: int
    weights: Floats


@inner_kernel
def agreement(transitions: Transitions, first: int, second: int) -> int:
    """A number with a digit for each attribute."""
    values, pattern = transitions.values, 0
    for attribute in range(values.shape[1]):
        one, other = values[first, attribute], values[second, attribute]
        pattern = pattern * AGREEMENTS + (1 + (one == other) if one and other else 0)
    return pattern


@inner_kernel
def weight_number(transitions: Transitions, view: int, first: int, second: int, pattern: int) -> np.uint64:
    number = transitions.offsets[first, 0, view] + transitions.offsets[second, 1, view]
    return np.uint64(number + pattern if view < transitions.n_agreeing else number)


@inner_kernel
def transition_factor(transitions: Transitions, first: int, second: int) -> np.float32:
    """exp(Σ over the views of the weight of the two labels' classes)"""
    pattern, total = agreement(transitions, first, second), np.float32(0)
    for view in range(transitions.offsets.shape[2]):
        total += transitions.weights[weight_number(transitions, view, first, second, pattern)]
    return np.exp(total)


@kernel
def factor_table(transitions: Transitions, n_labels: int) -> Floats:
    table = np.empty((n_labels, n_labels), np.float32)
    for first in range(n_labels):
        for second in range(n_labels):
            table[first, second] = transition_factor(transitions, first, second)
    return table
