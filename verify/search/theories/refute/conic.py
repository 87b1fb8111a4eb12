"""The one semidefinite program of performance estimation, in the form that Clarabel takes."""

import clarabel
import numpy as np
from scipy import linalg, sparse

from lemmacheck.verify.search.semidefinite import conic_solution
from lemmacheck.verify.search.theories.refute.arrays import Numbers


def largest_room(
    grams: Numbers, weights: Numbers, constants: Numbers, shares: Numbers, largest_trace: float, seconds: float
) -> tuple[Numbers, Numbers, float] | None:
    """A semidefinite G, values v and the largest t with <grams[k], G> + weights[k] v + constants[k] >= shares[k] t."""
    size = grams.shape[-1]
    i, j = np.tril_indices(size)
    scale = np.where(i == j, 1, np.sqrt(2))
    packed = ((grams + grams.mT) / 2)[:, i, j] * scale
    # A value on which nothing depends, such as a common shift of all, would make the solver's equations singular.
    _, triangle, order = linalg.qr(weights, mode="economic", pivoting=True)
    needed, values = order[: (np.abs(triangle.diagonal()) > 1e-12).sum()], np.zeros(weights.shape[1])
    weights, others = weights[:, needed], len(needed) + 1
    limits = np.block(
        [
            [-packed, -weights, shares[:, None]],
            [(i == j)[None], np.zeros((1, others))],
            [np.zeros((1, len(i) + others - 1)), np.ones((1, 1))],
        ]
    )
    matrix = sparse.vstack([sparse.csr_matrix(limits), -sparse.eye(len(i), len(i) + others)])
    right = np.concatenate([constants, [largest_trace, largest_trace], np.zeros(len(i))])
    cones = [clarabel.NonnegativeConeT(len(limits)), clarabel.PSDTriangleConeT(size)]
    if (x := conic_solution(-limits[-1], matrix, right, cones, seconds)) is None:
        return None
    gram = np.zeros((size, size))
    gram[i, j] = gram[j, i] = x[: len(i)] / scale
    values[needed] = x[len(i) : -1]
    return gram, values, float(x[-1])
