"""Answers to exercises, right and wrong."""

import io
import zipfile

from mcp2hdl.examples import example_paths

PORTS = 'inputs = ["b", "a"]\noutputs = ["y"]\n'
XOR = f"""{PORTS}
neuron.both = {{ excite = ["a", "b"], threshold = 2 }}
neuron.y = {{ weights = {{ a = 1, b = 1, both = -2 }}, threshold = 1 }}
"""
XOR_FROM_A_FILE = f"""{PORTS}
layer.h = {{ from = ["a", "b"], weights = "FILE", thresholds = [1, 2] }}
neuron.y = {{ weights.h = [1, -1], threshold = 1 }}
"""
XOR_FROM_A_PART = f"""{PORTS}
part.p = {{ spec = "FILE", inputs = {{ a = "a", b = "b" }} }}
bus.y.from = "p.y"
"""


def example(name):
    return example_paths()[name].read_text(encoding="utf-8")


def verilog(body, ports="input a, input b, output y"):
    return f"module answer ({ports});\n{body}\nendmodule\n"


def results(marks):
    return {mark.submission: "pass" if mark.passed else mark.reason for mark in marks}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()
