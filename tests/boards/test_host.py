"""The host's code against the read-back Verilog of a UART design, over a pseudo-terminal."""

import itertools
import os
from functools import cache
from pathlib import Path

import pytest

from benchmarks.virtual_board import PTY_BAUD, serial_port
from mcp2hdl import (
    Board,
    Circuit,
    Design,
    HardwareError,
    InputError,
    Neuron,
    Options,
    Spec,
    evaluate,
    load,
    save,
)
from mcp2hdl.checking.wrapped.reading import driver_of
from mcp2hdl.encoder import Cuts, Encoder
from mcp2hdl.wrappers.uart.protocol import FLAG, NUMBERS, frame, unframe
from tests.random_circuits import random_inputs

pytestmark = pytest.mark.skipif(not hasattr(os, "openpty"), reason="there are no pseudo-terminals here")


@pytest.fixture(autouse=True)
def pyserial(need):
    need(module="serial")


def vote(threshold, weight=1):
    return Circuit("vote", {"x": 9}, ["y"], [Neuron("y", {"x": weight}, threshold=threshold)])


@cache
def wire(name):
    circuit, writable = (vote(5), "y") if name == "vote" else (load(name).circuit, ())
    design = Design(circuit, Options(baud=2_000_000, clock=12, writable=writable))
    driver = driver_of(design, design.verilog, None, 64)
    return lambda sent: driver.exchange([sent] * 64)[0]


def losing(inner, sent=(), heard=()):
    """These frames of rows, counted in each direction, lose their first byte."""

    def line(spoilt):
        rows, last = itertools.count(), None

        def passes(byte):
            nonlocal last
            starts_row, last = last == FLAG and byte < NUMBERS, byte
            return not (starts_row and next(rows) in spoilt)

        return lambda given: bytes(filter(passes, given))

    there, back = line(sent), line(heard)
    return lambda given: back(inner(there(given)))


def inverting(sent):
    frames = unframe(wire("vote")(sent))[0]
    return b"".join(frame(tag, bytes([each[0] ^ 1]) if tag < NUMBERS else each) for tag, each in frames)


def run(far_end, circuit, rows, timeout=60):
    inputs = random_inputs(circuit, rows)
    with serial_port(far_end) as port, Board(port, PTY_BAUD, timeout) as board:
        assert board.run(circuit, inputs) == evaluate(circuit, inputs)
    return board


def test_frames_survive_their_special_bytes():
    payload = bytes([0x7D, 0x5E, 0x7E, 0x7D, 0x5D, 0x7D])
    assert unframe(frame(0x7E, payload) + frame(1)[:-1]) == ([(0x7E, payload)], frame(1)[1:-1])


def test_lost_bytes_in_both_directions_cost_nothing_but_time():
    assert run(losing(wire("vote"), {2, 9}, {4}), vote(5), 10).resent == 3


def test_a_threshold_learned_again_needs_no_new_bitstream():
    run(wire("vote"), vote(2), 6)


def test_state_is_not_stepped_twice_after_a_loss():
    assert run(losing(wire("counter"), heard={3}), load("counter").circuit, 8).resent


def test_another_design_is_refused():
    with pytest.raises(InputError, match="holds another design than vote"):
        run(wire("vote"), vote(5, weight=2), 1)


def test_a_wrong_answer_is_the_hardwares_fault():
    with pytest.raises(HardwareError, match="differs from the model on 2 of 2 rows"):
        run(inverting, vote(5), 2)


def test_a_silent_or_missing_port(tmp_path):
    with pytest.raises(InputError, match="has not answered"):
        run(lambda sent: b"", vote(5), 1, timeout=0.3)
    with pytest.raises(InputError, match="cannot be opened as a serial port"):
        Board(tmp_path / "nothing")


def test_a_port_that_is_in_use_is_refused():
    with (
        serial_port(lambda sent: b"") as port,
        Board(port, PTY_BAUD),
        pytest.raises(InputError, match="another program is using it"),
    ):
        Board(port, PTY_BAUD)


@pytest.mark.parametrize(
    ("command", "far_end", "status", "said"),
    [
        ("predict", "sound", 0, "1\n0\n"),
        ("score --label 10", "sound", 0, "50.0%"),
        ("predict", "inverting", 1, "in row 1 it gives y = 0, and the model 1"),
        ("score --label 10", "inverting", 1, "differs from the model on 2 of 2 rows"),
    ],
)
def test_the_commands_ask_the_board(cli, command, far_end, status, said):
    save(Spec(vote(5), Encoder({"x": Cuts(None, "above", ((0,),))})), "vote.toml")
    label = ",1" * ("score" in command)
    Path("rows.csv").write_text(f"1,1,1,1,1,0,0,0,0{label}\n1,1,1,1,0,0,0,0,0{label}\n")
    with serial_port(wire("vote") if far_end == "sound" else inverting) as port:
        link = "--port", port, "--baud", PTY_BAUD, "--timeout", 60
        result = cli(*command.split(), "vote.toml", "rows.csv", "--no-header", *link)
    assert result.exit_code == status and said in (result.stderr if status else result.stdout), result.output
    assert status == 0 or not result.stdout
