"""The ways to split a graph. `base.py` says what a method consists of."""

from functools import singledispatch

from graphspec.clustering.methods.base import Method
from graphspec.clustering.methods.network import NetworkAuto
from graphspec.clustering.methods.roles import ByRoles
from graphspec.clustering.methods.signed import SignedAuto
from graphspec.clustering.methods.textbook import TEXTBOOK, OnOperator
from graphspec.clustering.methods.two_mode import TwoModeAuto
from graphspec.clustering.settings import Settings
from graphspec.graph.graph import Graph
from graphspec.spectral.spectra import Spectra


@singledispatch
def auto_method(graph: Graph) -> type[Method]:
    """What ``method="auto"`` means for a graph. An add-on registers its own kind of graph here."""
    if graph.signed:
        return SignedAuto
    return NetworkAuto if graph.sides is None else TwoModeAuto


def method_for(spectra: Spectra, settings: Settings) -> Method:
    """The method that the settings name, set to work on a graph's spectra."""
    if settings.operator is not None:
        return OnOperator(spectra, settings)
    if settings.method == "auto":
        return auto_method(spectra.graph)(spectra, settings)
    if settings.method == "roles":
        return ByRoles(spectra, settings)
    return TEXTBOOK[settings.method](spectra, settings)
