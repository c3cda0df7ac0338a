"""The JSON Schema of specs, with which editors complete keys and mark mistakes."""

import json
from importlib import resources
from typing import Any


def spec_schema() -> dict[str, Any]:
    """It knows keys and types. Whether names and widths fit together takes `load`."""
    return json.loads(resources.files(__package__).joinpath("spec.schema.json").read_bytes())
