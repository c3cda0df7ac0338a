import itertools

import numpy as np
import pytest

from mcp2hdl import Trace, evaluate, load
from mcp2hdl.importers import import_file


@pytest.fixture
def imports(need, tmp_path):
    """imports("x.pla", text, **options): import a file that must pass its check, and save it."""
    need(module="scipy")

    def run(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        result = import_file(tmp_path / name, tmp_path / "result.toml", **options)
        assert result.check.passed, result.check
        return result

    return run


@pytest.fixture
def refusal(imports):
    """refusal("x.pla", text): the message with which a file is refused."""

    def run(name, text, **options):
        with pytest.raises(ValueError) as caught:
            imports(name, text, **options)
        return str(caught.value)

    return run


@pytest.fixture(scope="session")
def behaves():
    """behaves(result, lambda a, b: a & b): whether the spec does this on every row. None is free."""

    def compare(result, function):
        circuit = load(result.path).circuit if result.path else result.spec.circuit
        rows = list(itertools.product(*(range(1 << shape.width) for shape in circuit.inputs.values())))
        columns = dict(zip(circuit.inputs, np.array(rows).T, strict=True))
        outputs = evaluate(circuit, Trace.from_values(circuit.inputs, columns))
        given = zip(*(outputs[name].tolist() for name in circuit.outputs), strict=True)
        wanted = (each if isinstance(each := function(*row), tuple) else (each,) for row in rows)
        pairs = (pair for rows in zip(given, wanted, strict=True) for pair in zip(*rows, strict=True))
        return all(expected is None or value == expected for value, expected in pairs)

    return compare
