"""Generated clouds with known groups. Each family draws its sizes and its noise at random.

A family takes a generator and gives the points and their groups, with -1 for noise.
"""

import numpy as np

TURN = 2 * np.pi


def _stacked(parts, rng=None, noise=0.0):
    """One group a part, and `noise` times as many points spread evenly over their box."""
    points = np.vstack(parts)
    groups = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    if count := int(noise * len(points)):
        box = points.min(axis=0), points.max(axis=0)
        points = np.vstack([points, rng.uniform(*box, (count, points.shape[1]))])
    return points, np.append(groups, [-1] * count).astype(int)


def _polar(radii, angles):
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _blurred(points, rng, width):
    return points + rng.normal(scale=width, size=points.shape)


def rings(rng, noise=0.0):
    """Concentric rings with unequal numbers of points, from hair-thin to nearly touching."""
    n, width = rng.choice([200, 400, 1000]), rng.choice([0.01, 0.05, 0.1, 0.14])
    radii = rng.choice([1, 3]) + np.arange(rng.integers(2, 5))
    angles = (rng.uniform(0, TURN, int(n * rng.uniform(0.4, 1) * one**0.5)) for one in radii)
    parts = [_blurred(_polar(*ring), rng, width) for ring in zip(radii, angles, strict=True)]
    return _stacked(parts, rng, noise)


def noisy_rings(rng):
    return rings(rng, rng.uniform(0.03, 0.15))


def spirals(rng):
    """Intertwined arms, one unit apart, that thin out as they widen."""
    arms, n = rng.integers(2, 4), rng.choice([300, 500, 1000])
    turns, width = rng.uniform(1, 2.2), rng.uniform(0.03, 0.13)
    places = (0.2 + turns * rng.random(n) ** 0.7 for _ in range(arms))
    parts = [_polar(arms * at, TURN * (at + arm / arms)) for arm, at in enumerate(places)]
    return _stacked([_blurred(part, rng, width) for part in parts])


def shapes_in_noise(rng):
    """Bars, discs and arches in rows, in noise, with a thin line of noise across them all."""
    parts, density, apart = [], rng.uniform(50, 110), rng.uniform(0.15, 0.4)
    for row in range(rng.integers(2, 4)):
        left = 0.0
        for _ in range(rng.integers(1, 4)):
            length, kind = rng.uniform(1.5, 7), rng.integers(3)
            box = rng.uniform(-1, 1, (int(density * 1.5 * length), 2))
            outline = np.hypot(*box.T) < 1
            arch = (np.abs(box[:, 0]) > 0.7) | (box[:, 1] > 0.2)
            inside = box[[np.ones(len(box), bool), outline, arch][kind]]
            parts.append((inside + 1) * [length / 2, 0.75] + [left, row * (1.5 + apart)])
            left += length + apart
    points, groups = _stacked(parts, rng, rng.uniform(0.05, 0.2))
    ends = points.min(axis=0), points.max(axis=0)
    line = _blurred(ends[0] + rng.random((len(points) // 40, 1)) * (ends[1] - ends[0]), rng, 0.03)
    return np.vstack([points, line]), np.append(groups, [-1] * len(line))


def _centres(rng, count, dimensions, apart):
    """Random places, no two of which are nearer than `apart`."""
    centres, side = np.zeros((1, dimensions)), apart * count ** (1 / dimensions)
    while len(centres) < count:
        place, side = rng.uniform(0, side, dimensions), side * 1.002
        if np.linalg.norm(centres - place, axis=1).min() > apart:
            centres = np.vstack([centres, place])
    return centres


def blobs(rng):
    """Normal groups in the plane, of unequal sizes and widths, which may touch."""
    centres = _centres(rng, rng.choice([2, 3, 5, 8, 15, 25]), 2, rng.uniform(4, 7))
    size = rng.choice([30, 80])
    sizes = (size * rng.choice([2, 10]) ** rng.random(len(centres))).astype(int)
    groups = zip(centres, rng.uniform(0.6, 1.2, len(centres)), sizes, strict=True)
    return _stacked([rng.normal(centre, width, (n, 2)) for centre, width, n in groups])


def cell_types(rng):
    """Families of related groups in 30 dimensions, of unequal sizes, each with its own noise."""
    parts, fading = [], 0.9 ** np.arange(30)
    for _ in range(rng.integers(2, 5)):
        family = rng.normal(size=30) * 4 * fading
        for _ in range(rng.integers(1, 5)):
            centre, n = family + rng.normal(size=30) * 2 * fading, int(rng.lognormal(4.2, 0.7)) + 12
            drift = rng.normal(size=(n, 2)) @ (rng.normal(size=(2, 30)) * 0.7 * fading)
            parts.append(centre + drift + rng.normal(size=(n, 30)) * rng.uniform(0.8, 1.3))
    return _stacked(parts)


def waves(rng):
    """Parallel sine waves in light noise."""
    n, width, height = rng.choice([200, 600]), rng.uniform(0.03, 0.1), rng.uniform(0.2, 0.8)
    places = rng.uniform(0, 12, (rng.integers(2, 6), n))
    parts = [np.column_stack([x, row + height * np.sin(x)]) for row, x in enumerate(places)]
    return _stacked([_blurred(part, rng, width) for part in parts], rng, rng.uniform(0, 0.06))


def shells(rng):
    """Nested spheres."""
    n, width = rng.choice([400, 900]), rng.uniform(0.02, 0.1)
    directions = rng.normal(size=(rng.integers(2, 4), n, 3))
    directions /= np.linalg.norm(directions, axis=2, keepdims=True)
    return _stacked([_blurred((1 + at) * one, rng, width) for at, one in enumerate(directions)])


def moons_and_blobs(rng):
    """Two interlocking half circles, and tight groups around them."""
    n, width = rng.choice([150, 500]), rng.uniform(0.04, 0.1)
    moons = [sign * (_polar(1, rng.uniform(0, np.pi, n)) - [0.5, 0.25]) for sign in (1, -1)]
    places = _polar(2.1, TURN * rng.permutation(7)[: rng.integers(1, 5)] / 7)
    tight = [rng.normal(place, 0.15, (rng.integers(30, 200), 2)) for place in places]
    return _stacked([_blurred(moon, rng, width) for moon in moons] + tight, rng, 0.03)


def ellipsoids(rng):
    """Stretched groups with heavy tails, in 4 to 12 dimensions."""
    d, parts = rng.integers(4, 13), []
    for centre in _centres(rng, rng.integers(3, 9), d, 7):
        stretch = np.linalg.qr(rng.normal(size=(d, d)))[0] * rng.uniform(0.3, 1.6, (d, 1))
        parts.append(centre + rng.standard_t(6, (rng.integers(50, 300), d)) @ stretch)
    return _stacked(parts)


TUNING = (rings, noisy_rings, spirals, shapes_in_noise, blobs, cell_types)
HELD_OUT = (waves, shells, moons_and_blobs, ellipsoids)
