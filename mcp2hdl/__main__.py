from .cli import main

main(prog_name="mcp2hdl")
