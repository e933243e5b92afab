"""Chebyshev-filtered subspace iteration (Zhou and Saad), for graphs of small diameter.

A polynomial that is small on the unwanted part of the spectrum and grows fast below it is applied
to a block of vectors. Nearly all of the work is then the block product, in float32.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from graphspec.linalg.algebra import project_out, subtract_scaled
from graphspec.linalg.blocks import Block, as_block, padded, random_block, side_by_side
from graphspec.linalg.operator import BlockOperator
from graphspec.linalg.problem import NORM_BOUND, Eigenpairs, Problem, Stalled
from graphspec.linalg.solvers.ritz import final_pairs, rayleigh_ritz
from graphspec.runtime.arrays import Floats
from graphspec.runtime.progress import Advance

_LEAST_DEGREE = 4
_FIRST_DEGREE = 8
_HIGHEST_DEGREE = 200
# Vectors that were projected out come back from rounding errors; remove them again once they
# have grown by this factor.
_REGROWTH = 3e4
# How far one eigenvector may come to dominate another's column before digits are lost.
_DOMINANCE = 1000.0
# Aiming this far past the tolerance is cheaper than another round.
_OVERSHOOT = 3.5
# Errors are estimated, not bounded, so they must be this far inside the tolerance.
_SAFETY = 3.0
# Residuals that float32 cannot be relied on to get below.
_FLOAT32_FLOOR = 2e-6
# The rounding in a float32 Ritz value, and the error that may remain in its vector's true value.
_FLOAT32_NOISE = 3e-7
_FLOAT32_ERROR = 1e-10
# With the whole block below this over patience², the filter cannot separate it in time.
_HOPELESS = 500.0
# The most by which one filter is believed to have shrunk an error.
_TRUSTED_SHRINKAGE = 30.0
# A solve is long if, after this many products, an error is still this many times too large.
_WORTH_TIGHTENING = 15
_FAR_OFF = 30.0


@dataclass(frozen=True)
class Filter:
    """The Chebyshev polynomial that stays within ±1 on [cut, top]."""

    cut: float
    top: float
    degree: int

    def rate(self, values: Floats | float) -> Floats:
        """The logarithm of the growth, for each degree, of eigenvectors with these values."""
        return np.arccosh(1 + 2 * np.maximum(self.cut - values, 0) / (self.top - self.cut))

    def log_gain(self, values: Floats) -> Floats:
        """The logarithm of the polynomial at these values."""
        exponent = self.degree * self.rate(values)
        return np.logaddexp(exponent, -exponent) - math.log(2)

    def apply(self, operator: BlockOperator, block: Block, spare: Block, excluded: Block) -> Block:
        """The filtered block, in the memory of `block` or of `spare`, which holds A · block."""
        centre, radius = (self.top + self.cut) / 2, (self.top - self.cut) / 2
        interval = max(1, int(math.log(_REGROWTH) / float(self.rate(0.0))))
        # The first step leaves `radius` times the first polynomial; the second makes up for it.
        subtract_scaled(spare, block, np.full(block.shape[1], centre), out=spare)
        scale, shift = 2 / radius, -2 * centre / radius
        previous = spare
        current = operator.product(spare, (shift, spare), (-radius, block), scale=scale, out=block)
        for done in range(2, self.degree, interval):
            if done > 2:
                project_out(previous, excluded)
                project_out(current, excluded)
            steps = min(interval, self.degree - done)
            previous, current = operator.recur(previous, current, steps, scale=scale, shift=shift)
        return current


def filtered_iteration(
    problem: Problem, rng: np.random.Generator, advance: Advance, *, patience: int, tighten: bool
) -> Eigenpairs:
    """Solve, or raise Stalled if that takes over `patience` products.

    With `tighten`, a long solve stops once to look for the top of the spectrum below its bound.
    """
    operator, top = problem.operator, NORM_BOUND
    block = problem.first_block(rng)
    locked = as_block(problem.null_space, block.dtype)
    project_out(block, locked)
    # The mean eigenvalue lies above all that are wanted.
    chosen = Filter(float(problem.diagonal.mean()), top, _FIRST_DEGREE)
    # A block that is full of earlier vectors is judged before it is filtered again.
    full = sum(known.shape[1] for known in problem.known) >= block.shape[1]
    spent = problem.start.products if problem.start and full else 0
    chosen, image = (
        (replace(chosen, degree=0), None) if spent else (chosen, operator.product(block))
    )
    # Only the first columns have values: any that are added later say nothing of the spectrum.
    values = np.full(block.shape[1], np.inf)
    wanted = problem.count
    while True:
        if image is not None:
            block = chosen.apply(operator, block, image, locked)
        before = values
        del image
        spent += chosen.degree
        advance(chosen.degree)

        values, image = rayleigh_ritz(operator, block, locked, rng)
        residuals = subtract_scaled(image, block, values, out=None)[: len(before)]
        if values[-1] > top:
            top = NORM_BOUND
        values = values[: len(before)]
        allowed = problem.allowed_error(values)
        excess = (_errors(values, residuals, chosen, before) / allowed)[:wanted]
        single = block.dtype == np.float32
        if single:
            too_fine = problem.allowed_error(values - _FLOAT32_NOISE)[:wanted] < _FLOAT32_ERROR
            excess = np.where(too_fine, np.maximum(excess, 2), excess)
        draft = problem.draft and wanted == problem.count and allowed[0] > _FLOAT32_NOISE
        if excess.max() <= 1 and draft:
            vectors, spare = np.hsplit(block, [wanted])
            return Eigenpairs(values[:wanted], vectors, residuals[:wanted], spare, spent)
        if excess.max() <= 1:
            parts = [locked[:, problem.singular :], block]
            del block, image, locked
            return final_pairs(problem, parts, rng)
        if spent > patience or values[-1] * patience**2 < _HOPELESS:
            raise Stalled(block)

        if tighten and spent > _WORTH_TIGHTENING and excess.max() > _FAR_OFF:
            top, tighten = min(top_of_spectrum(operator, problem.size, rng), top), False
        chosen = _next_filter(values, residuals, excess, top, spent, block.dtype)
        settled = _settled(problem, values, residuals, excess)
        widen = single and residuals[:wanted][excess > 1].min() < _FLOAT32_FLOOR
        if settled or widen:
            del image
            wanted, values = wanted - settled, values[settled:]
            locked = side_by_side(
                [locked, block[:, :settled]], np.float64 if widen else block.dtype
            )
            locked[:, : problem.singular] = problem.null_space
            width = min(padded(len(values)), problem.size - locked.shape[1])
            block = block[:, settled : settled + width]
            fresh = random_block(problem.size, width - block.shape[1], rng)
            block = side_by_side([block, fresh], locked.dtype)
            image = operator.product(block)


def _errors(values: Floats, residuals: Floats, used: Filter, before: Floats) -> Floats:
    """Estimates of how far each Ritz value lies above its eigenvalue."""
    gaps = np.maximum(values[-1] - values, 1e-300)
    by_residual = np.minimum(residuals, residuals**2 / gaps)
    # The filter shrank each error by a known factor, so the fall in a value tells what is left.
    gains = used.log_gain(values)
    shrinkage = np.expm1(np.clip(2 * (gains - gains[-1]), 1e-30, math.log(_TRUSTED_SHRINKAGE)))
    by_fall = np.maximum(np.abs(before - values) / shrinkage, 2 * residuals**2)
    return _SAFETY * np.minimum(by_residual, by_fall)


def _next_filter(
    values: Floats, residuals: Floats, excess: Floats, top: float, spent: int, dtype: np.dtype
) -> Filter:
    """The filter that should finish the work, as far as the Ritz values can yet be trusted."""
    last_wanted = values[len(excess) - 1]
    degree = min(max(spent, _FIRST_DEGREE) * 3 // 2, _HIGHEST_DEGREE)
    # Where an eigenvalue repeats beyond the block, the last Ritz value leaves no gap below it.
    cut = max(values[-1], last_wanted + (top - last_wanted) / degree**2)
    trial = Filter(min(cut, (values[-1] + top) / 2), top, degree)
    rates = np.maximum(trial.rate(values), 1e-9)
    needed = (np.log(np.maximum(excess, 1)) / 2 + math.log(_OVERSHOOT)) / rates[: len(excess)]
    impurity = np.clip(residuals / np.maximum(cut - values, 1e-300), 100 * np.finfo(dtype).eps, 1)
    safe = np.log(_DOMINANCE / np.maximum(impurity, 1e-8)) / rates
    degree = math.ceil(min(degree, max(needed.max(), _LEAST_DEGREE), max(safe.min(), 2)))
    return Filter(trial.cut, top, degree)


def _settled(problem: Problem, values: Floats, residuals: Floats, excess: Floats) -> int:
    """How many leading vectors are so exact that they can leave the block."""
    angle = min(1e-4, problem.tol)
    exact = (residuals < angle * (values[-1] - values))[: len(excess)] & (excess < 0.1)
    return int(exact.argmin())


_STEPS = 20
# After that many steps, an eigenvalue this far above the estimate would have shown itself.
_MARGIN = 0.03


def top_of_spectrum(operator: BlockOperator, size: int, rng: np.random.Generator) -> float:
    """A little more than the largest Ritz value of a short Lanczos run."""
    vector = random_block(size, 1, rng)
    vector /= np.linalg.norm(vector)
    previous, length = np.zeros_like(vector), 0.0
    diagonal, lengths = [], []
    for _ in range(_STEPS):
        image = operator.product(vector, (-length, previous), out=previous)
        diagonal.append(float(np.vdot(vector, image)))
        image -= diagonal[-1] * vector
        length = float(np.linalg.norm(image))
        if length < _MARGIN**2:
            break
        lengths.append(length)
        previous, vector = vector, np.divide(image, length, out=image)
    values = np.linalg.eigvalsh(np.diag(diagonal) + np.diag(lengths[: len(diagonal) - 1], -1))
    return float(values[-1] + _MARGIN * (values[-1] - values[0]) + _MARGIN**2)
