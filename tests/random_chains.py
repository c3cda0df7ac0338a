"""Seeded random networks that can be folded."""

import numpy as np

from mcp2hdl import Circuit, Layer, Shape, Sum, Winner


def random_chain(seed, widest=20):
    rng = np.random.default_rng(seed)
    item = Shape(int(rng.integers(1, widest)), int(rng.choice([1, 1, 3])), bool(rng.random() < 0.3))
    source, shape, elements, depth = "x", item, [], int(rng.integers(1, 4))
    for index in range(depth):
        name, rows = f"e{index}", int(rng.integers(1, widest))
        values = [[-1, 1], [-1, 0, 1], [0, 1], range(-9, 10), [3, 9]][rng.integers(5)]
        weights = rng.choice(values, (rows, shape.count))
        middle = weights.sum(1, keepdims=True) * (shape.lowest + shape.highest) / 2
        spread = np.sqrt((weights**2).sum(1, keepdims=True)) * (shape.highest - shape.lowest) / 4
        thresholds = np.rint(middle + spread * rng.normal(size=(rows, 3)))
        kind = rng.choice(
            ["fires", "fires", "levels", "counts", "sum", *["winner"] * 3 * (index == depth - 1)]
        )
        if kind == "sum":
            elements.append(Sum(name, source, weights, -thresholds[:, 0]))
        elif kind == "winner":
            elements.append(Winner(name, source, weights, -thresholds[:, 0], bool(rng.integers(2))))
        else:
            limits = thresholds[:, 0] if kind == "fires" else thresholds
            elements.append(Layer(name, source, weights, limits, count=bool(kind == "counts")))
        source, shape = name, Circuit("chain", {"x": item}, [name], elements).shapes[name]
    return Circuit("chain", {"x": item}, [source], elements)
