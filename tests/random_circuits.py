"""Seeded random circuits that use every kind of element."""

import numpy as np

from mcp2hdl import Bus, Circuit, Delay, Layer, Neuron, Part, Shape, Sum, Trace, Winner


def random_inputs(circuit, rows, seed=0):
    rng = np.random.default_rng(seed)
    width = sum(shape.width for shape in circuit.inputs.values())
    bits = (rng.random((rows, width)) < rng.random((rows, 1))).astype(np.uint8)
    return Trace.from_matrix(circuit.inputs, bits, rng.random(rows) < 0.05 if circuit.clocked else None)


def random_circuit(seed, clocked=False, width=6, depth=0):
    rng = np.random.default_rng([seed, depth])
    inputs = {"a": Shape(), "x": Shape(int(rng.integers(2, width + 1)))}
    if rng.random() < 0.5:
        inputs["v"] = Shape(int(rng.integers(1, 3)), int(rng.integers(1, 4)), bool(rng.integers(2)))
    shapes, elements = dict(inputs), []
    if clocked:
        shapes["held"] = Shape()

    def some(most=3):
        return [
            str(name) for name in rng.choice(list(shapes), min(len(shapes), rng.integers(1, most + 1)), False)
        ]

    def bit():
        name = some(1)[0]
        shape = shapes[name]
        item = f"{name}[{rng.integers(shape.count)}]" if shape.count > 1 else name
        return f"{item}[{rng.integers(shape.bits)}]"

    def matrix(sources, rows):
        size = int(rng.choice([1, 1, 3, 20]))
        return rng.integers(-size, size + 1, (rows, sum(shapes[name].count for name in sources)))

    def near_middle(weights, levels):
        spread = 1 + abs(weights).sum(1, keepdims=True) / 3
        return np.rint(weights.sum(1, keepdims=True) / 2 + spread * rng.normal(size=(len(weights), levels)))

    def circuit(outputs, delays, timing="instant"):
        return Circuit(f"random{depth}", inputs, outputs, [*elements, *delays], timing)

    for index in range(rng.integers(1, 6)):
        name, sources, rows = f"e{index}", some(), int(rng.integers(1, width + 1))
        weights, veto = matrix(sources, rows), [bit() for _ in range(rng.choice([0, 0, 1, 2]))]
        kind = rng.choice(["neuron", "layer", "layer", "levels", "sum", "winner", "bus", "part"])
        if kind == "neuron":
            each = {source: matrix([source], 1)[0] for source in sources}
            threshold = near_middle(np.concatenate(list(each.values()))[None], 1)[0, 0]
            elements.append(Neuron(name, each, threshold=threshold, veto=veto))
        elif kind == "levels":
            elements.append(
                Layer(name, sources, weights, near_middle(weights, 3), veto, bool(rng.integers(2)))
            )
        elif kind == "sum":
            elements.append(Sum(name, sources, weights, rng.integers(-5, 6, rows)))
        elif kind == "winner":
            elements.append(Winner(name, sources, weights, rng.integers(-2, 3, rows), bool(rng.integers(2))))
        elif kind == "bus":
            elements.append(Bus(name, [bit(), bit(), str(rng.integers(2))], *(rng.random(2) < 0.3).tolist()))
        elif kind == "part" and depth < 2:
            inner = random_circuit(seed * 7 + index, clocked and rng.random() < 0.5, 3, depth + 1)
            given = {port: [bit() for _ in range(shape.width)] for port, shape in inner.inputs.items()}
            bits = [out for out, shape in inner.output_shapes.items() if shape.width == 1]
            chain = {"a": bits[-1]} if bits else {}
            elements.append(Part(name, inner, given, int(rng.integers(1, 3)), chain))
            name = f"{name}.{inner.outputs[0]}"
        else:
            elements.append(Layer(name, sources, weights, near_middle(weights, 1), veto))
        shapes[name] = circuit([name], [Delay("held", "a")] if clocked else []).shapes[name]
    outputs = list(dict.fromkeys([name, *some()]))
    delays = [Delay("held", bit(), int(rng.integers(2)))] if clocked else []
    return circuit(outputs, delays, "unit-delay" if clocked and rng.random() < 0.3 else "instant")
