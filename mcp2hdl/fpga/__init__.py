"""Synthesis, place-and-route and bitstreams, with Yosys and nextpnr."""
