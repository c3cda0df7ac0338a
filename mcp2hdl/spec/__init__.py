"""Specs: circuits as TOML files."""

from .expectations import Expectation, unmet_expectations
from .model import Spec
from .reading import read_spec
from .saving import check_replaceable, save
from .schema import spec_schema
from .writing import spec_texts

__all__ = [
    "Expectation",
    "Spec",
    "check_replaceable",
    "read_spec",
    "save",
    "spec_schema",
    "spec_texts",
    "unmet_expectations",
]
