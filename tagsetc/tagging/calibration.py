"""Turns the CRF's probabilities into ones that say how often it is right."""

import numpy as np

from tagsetc.tagging.crf.hashing import Floats

# Fitted on held-out Dutch, Slovene and Czech. A CRF is too sure where it is very sure, since it knows of neither
# the tags that it pruned nor the sample's mistakes.
_SLOPE = 0.8
_SHIFT = 0.05
_SUREST = 0.999
# A sample of n tokens has shown nothing like this many in n of the tokens to come.
_SURPRISES = 20


def calibrated(marginals: Floats, n_tokens: int) -> Floats:
    """`marginals` has a row for each token, best first. `n_tokens` is the size of the sample."""
    raw = np.clip(marginals[:, :1], 1e-6, _SUREST)
    best = n_tokens / (n_tokens + _SURPRISES) / (1 + np.exp(-_SHIFT - _SLOPE * np.log(raw / (1 - raw))))
    others = np.minimum(marginals[:, 1:] * np.minimum((1 - best) / (1 - raw), 1), best)
    return np.hstack([best, others], dtype=np.float32)
