"""Spectral analysis of networks and point clouds.

>>> import graphspec as gs
>>> result = gs.analyze(gs.load_dataset("karate"))

``__init__.pyi`` lists the public names. Each is imported on first use, so that a program pays only
for the parts that it calls.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, _public = lazy_loader.attach_stub(__name__, __file__)

# The estimator needs scikit-learn, an extra, so ``import *`` leaves it out.
__all__ = [name for name in _public if name != "SpectralClustering"]
