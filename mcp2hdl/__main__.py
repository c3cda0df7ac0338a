import sys
from pathlib import Path

# `python -m` puts the working folder first, where a student's click.py would be imported.
sys.path[:] = [each for each in sys.path if Path(each) != Path.cwd()]

from .cli import run  # noqa: E402

run()
