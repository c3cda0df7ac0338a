"""One HTML file in which a circuit runs, with its script, style and data inside."""

import base64
import hashlib
import json
import re
from pathlib import Path
from string import Template

from ..diagnostics import counted, log
from ..files import write_files
from ..loading import Source, load
from ..spec import Spec
from .markup import plain, web_source
from .neuron_diagram import fits, neuron_diagram
from .notebook import Page
from .output import output_path
from .page_data import page_data
from .summary_diagram import summary_diagram
from .units import Unit, find_neuron, units_of

MOST_LIVE_WEIGHTS = 2_000_000
MOST_LIVE_NEURONS = 20_000
MOST_LIVE_WIRES = 200_000
_MOST_INPUTS_DRAWN = 16
_SHEETS = ("diagram", "page", "live", "tables", "views", "classic", "charts")
_WRAPPED = re.compile(r"(?<=.{60})(\n(?=[a-z])|(?<=[.,;])\n(?=\S))")
_CODE = r"<code>\1</code>"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def explain(spec: Source, output: Path | str | None = None, *, neuron: str | None = None) -> Page:
    """Return a page on which the circuit can be tried and changed, and write it to `output` if given.

    The page opens at `neuron`, and has its gates even where there is no room for those of all.
    """
    spec = load(spec)
    circuit = spec.circuit
    path = None if output is None else output_path(output, spec, ".html", ".htm")
    units = units_of(circuit)
    selected = None if neuron is None else find_neuron(units, neuron)
    live = (
        sum(unit.form.weights.size for unit in units) <= MOST_LIVE_WEIGHTS
        and sum(unit.rows for unit in units) <= MOST_LIVE_NEURONS
        and circuit.flat.size <= MOST_LIVE_WIRES
    )
    few_inputs = sum(shape.count for shape in circuit.inputs.values()) <= _MOST_INPUTS_DRAWN
    drawer = neuron_diagram if few_inputs and fits(circuit, units) else summary_diagram
    diagram = drawer(circuit, units, live).svg()
    if live:
        script = _script("main.js", set())
        # With no "<" in the data, nothing in a name can end the script element.
        data = json.dumps(page_data(spec, units, selected), separators=(",", ":")).replace("<", "\\u003c")
        body = Template(web_source("live.html")).substitute(diagram=diagram, data=data, script=script)
    else:
        log.warning("the circuit is too large to run in a browser, so the page has only its layers")
        script, body = "", Template(web_source("still.html")).substitute(diagram=diagram)
    page = Template(web_source("page.html")).substitute(
        name=plain(circuit.name),
        facts=plain(_facts(spec, units)),
        description=_description(spec),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style="".join(web_source(f"{sheet}.css") for sheet in _SHEETS),
        body=body,
    )
    if path is not None:
        write_files({path: page})
    return Page(page)


def _script(module: str, included: set[str]) -> str:
    """A module after those that it imports, as one script. So no two may define the same name."""
    if module in included:
        return ""
    included.add(module)
    source = web_source(module)
    imported = "".join(_script(name, included) for name in _IMPORT.findall(source))
    return imported + re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))


def _facts(spec: Spec, units: list[Unit]) -> str:
    flat = spec.circuit.flat
    facts = [
        counted(sum(map(len, flat.inputs.values())), "input bit"),
        counted(sum(unit.rows for unit in units if unit.fires), "neuron"),
    ]
    if spec.circuit.clocked:
        facts.append(counted(len(flat.state), "stored bit"))
    return " \N{MIDDLE DOT} ".join(facts)


def _description(spec: Spec) -> str:
    """The spec's comment. Lines of wrapped prose are joined; breaks in a list or a formula stay."""
    paragraphs = []
    for paragraph in filter(str.strip, spec.description.split("\n\n")):
        lines = "\n".join(plain(line.strip()) for line in _WRAPPED.sub(" ", paragraph).splitlines())
        kind = "pre" if paragraph.startswith(" ") else "p"
        paragraphs.append(f"<{kind}>{re.sub('`([^`]+)`', _CODE, lines)}</{kind}>")
    return "".join(paragraphs)
