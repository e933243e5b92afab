"""Spectral clustering and spectral embedding as scikit-learn estimators."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "the estimators need scikit-learn; pip install scikit-learn", name="sklearn"
    )
