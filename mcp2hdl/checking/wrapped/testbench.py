"""The self-checking Verilog testbench of a wrapped design.

It is one process that makes the clock itself and looks at the ports before each edge, so that no simulator
can order it differently. `queue_up` notes what must come out, and each kind of ports has a task that sends.
"""

from collections.abc import Iterator

import numpy as np

from ...diagnostics import counted
from ...gateware.header import STAMP
from ...trace import Bits
from ...wrappers import Design
from ...wrappers.parts import ceiling
from ...wrappers.thresholds import data_width
from ..harness import literal
from .script import Reset, Rows, Script, Step, Write
from .serial import exchanges, longest_silence
from .streams import as_beats

_WORK, _ROWS = 1_000_000, (2, 256)
_HIGH = "ce", "uart_rx"

_PLAIN = """
  reg due = 0;
  task watch;
    if (due) compare({{{outputs}}});
  endtask

  task send(input [{row}:0] row, input result_is_due);
    begin
      {{{inputs}}} = row;
      due = result_is_due;
      tick;
      {{{inputs}}} = 0;
      due = 0;
    end
  endtask
"""
_STREAM = """
  reg taken = 0;
  task watch;
    begin
      taken = s_axis_tvalid && s_axis_tready === 1'b1;
      if (m_axis_tready && m_axis_tvalid !== 1'b0) compare({{m_axis_tvalid, m_axis_tlast, m_axis_tdata}});
    end
  endtask

  task send(input [{beat}:0] data, input last);
    begin
      while (coins[9:8] == 0) tick;
      {{s_axis_tdata, s_axis_tlast, s_axis_tvalid}} = {{data, last, 1'b1}};
      tick;
      while (!taken) tick;
      s_axis_tvalid = 0;
    end
  endtask
"""
_UART = """
  integer since_start = -1;
  reg [9:0] heard = 0, line;
  task watch;
    if (since_start >= 0 || uart_tx !== 1'b1) begin
      since_start = since_start + 1;
      if (since_start % {period} == {period} / 2) heard = {{uart_tx, heard[9:1]}};
      if (since_start == 9 * {period} + {period} / 2) begin
        compare(heard);
        since_start = -1;
      end
    end
  endtask

  task send(input [7:0] data);
    begin
      line = {{1'b1, data, 1'b0}};
      repeat (10) begin
        {{line, uart_rx}} = {{1'b1, line}};
        repeat ({period}) tick;
      end
    end
  endtask
"""
_WRITE = """
  task store(input integer address, input signed [{top}:0] value, input signed [{top}:0] reads);
    begin
      reg_we = 1;
      reg_addr = address[{address}:0];
      reg_wdata = value;
      tick;
      reg_we = 0;
      if (reg_rdata !== reads) $fatal(1, "FAIL: register %0d reads %0d, not %0d", address, reg_rdata, reads);
    end
  endtask
"""


def _calls(design: Design, step: Step) -> Iterator[str]:
    if design.options.uart:
        for (asked,), (answered,) in exchanges(design, step, 1):
            yield from (f"queue_up({{1'b1, 8'h{byte:02x}, 1'b0}});" for byte in answered)
            yield from (f"send(8'h{byte:02x});" for byte in asked)
            yield "drain;"
    elif isinstance(step, Write):
        width = data_width(design.thresholds)
        value, reads = (f"{width}'h{each % 2**width:x}" for each in (step.value, step.reads))
        yield f"store({step.address}, {value}, {reads});"
    elif isinstance(step, Reset):
        yield "rst = 1; tick; rst = 0; given = queued;"
    elif design.streams:
        yield from _beats(design, step)
    else:
        yield from (f"queue_up({literal(row)});" for row in step.expected[..., 0])
        rows: list[Bits] = [*step.inputs[..., 0], *[np.zeros(design.row_bits, np.uint8)] * design.latency]
        yield from (
            f"send({literal(row) if len(row) else 0}, {int(at >= design.latency)});"
            for at, row in enumerate(rows)
        )


def _beats(design: Design, step: Rows) -> Iterator[str]:
    for result in as_beats(step.expected, design.given)[..., 0]:
        yield from (
            f"queue_up({{2'b1{at == len(result):d}, {literal(beat)}}});" for at, beat in enumerate(result, 1)
        )
    rows = as_beats(step.inputs, design.taken)[:, : step.beats, :, 0]
    sends = [f"send({literal(beat)}, {at == len(row):d});" for row in rows for at, beat in enumerate(row, 1)]
    yield from sends[: len(sends) - (rows.shape[1] + 1) // 2] if step.cut else [*sends, "drain;"]


def _tasks(design: Design) -> tuple[str, int]:
    """The tasks `watch` and `send`, and the width of what `watch` compares."""
    if design.options.uart:
        return _UART.format(period=design.ticks_per_bit), 10
    widths = {port.name: port.shape.width - 1 for port in design.ports}
    write = _WRITE.format(top=widths["reg_wdata"], address=widths["reg_addr"]) if design.thresholds else ""
    if design.streams:
        return _STREAM.format(beat=design.taken - 1) + write, design.given + 2
    inputs, outputs = (
        ", ".join(f"port_{port}" for port in reversed([*side.values()]))
        for side in (design.names.inputs, design.names.outputs)
    )
    return _PLAIN.format(
        inputs=inputs or "row", outputs=outputs, row=max(0, design.row_bits - 1)
    ) + write, design.result_bits


def testbench(design: Design) -> str:
    """One Verilog file with its rows inside. It prints PASS, or else fails with a non-zero exit status."""
    weights = sum(stage.weights.size for stage in design.circuit.flat.stages)
    changes = ceiling(design.row_bits, design.taken) if design.streams and not design.schedule else 1
    work = weights * changes + 300 * design.ticks_per_result  # a core settles again after each beat
    steps = list(Script(design, 1, int(np.clip(_WORK // work, *_ROWS))))
    calls = [call for step in steps for call in _calls(design, step)]
    what = counted(sum(len(step.inputs) for step in steps if isinstance(step, Rows) and not step.cut), "row")
    (tasks, width), module, lines = _tasks(design), design.module, "\n"
    wires = {port.name: port.name if port.signal is None else f"port_{port.name}" for port in design.ports}
    declarations = [
        f"  wire [{port.shape.width - 1}:0] {wires[port.name]};"
        if port.direction == "output"
        else f"  reg [{port.shape.width - 1}:0] {wires[port.name]} = {wires[port.name] in _HIGH:d};"
        for port in design.ports
    ]
    silence = longest_silence(design) if design.options.uart else design.latency
    asked = sum(len(step.inputs) if isinstance(step, Rows) else 1 for step in steps)
    limit = 20 * (design.ticks_per_result + silence + 10) * (1 + asked)
    limit += 20 * design.ticks_per_bit * len(calls)
    cells = f" {module}_cells.v" if design.hardware and design.options.target != "generic" else ""
    stalls = "\n      m_axis_tready = coins[1:0] != 0;" * design.options.stream
    return f"""\
// Self-checking testbench of {module}, {STAMP}: {what}.
// Run: iverilog -o {module}.vvp {module}_tb.v {module}.v{cells} && vvp {module}.vvp
// Add +vcd to the second command for a waveform.

module {module}_tb;
{lines.join(declarations)}

  {module} under_test ({", ".join(f".{port}({wire})" for port, wire in wires.items())});

  reg [{width - 1}:0] awaited [0:{sum(call.startswith("queue_up") for call in calls)}];
  integer queued = 0, given = 0;
  reg [63:0] ticks = 0;
  reg [15:0] coins = 1;

  task queue_up(input [{width - 1}:0] expected);
    begin
      awaited[queued] = expected;
      queued = queued + 1;
    end
  endtask

  // An x or z fails.
  task compare(input [{width - 1}:0] seen);
    begin
      if (given == queued) $fatal(1, "FAIL: something came out at tick %0d, where nothing was due", ticks);
      if (seen !== awaited[given])
        $fatal(1, "FAIL: at tick %0d, expected %h, saw %h", ticks, awaited[given], seen);
      given = given + 1;
    end
  endtask

  task tick;
    begin
      coins = {{coins[14:0], coins[15] ^ coins[13] ^ coins[12] ^ coins[10]}};{stalls}
      #4 watch;
      #1 clk = 1;
      #5 clk = 0;
      ticks = ticks + 1;
      if (ticks > 64'd{limit}) $fatal(1, "FAIL: the design has stopped");
    end
  endtask

  task drain;
    begin
      while (given != queued) tick;
      repeat ({min(silence, 64) + 10 * design.ticks_per_bit}) tick;
    end
  endtask
{tasks}
  initial begin
    if ($test$plusargs("vcd")) begin
      $dumpfile("{module}_tb.vcd");
      $dumpvars(1, under_test);
    end
    #5;
{lines.join(f"    {call}" for call in calls)}
    if (given != queued || given == 0) $fatal(1, "FAIL: %0d of %0d came out", given, queued);
    else $display("PASS: {what}");
    $finish;
  end
endmodule
"""
