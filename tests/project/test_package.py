"""The public names, and what importing the package costs."""

import subprocess
import sys
from importlib.metadata import version

import graphspec as gs


def test_every_public_name_is_there_and_documented():
    assert [name for name in dir(gs) if not getattr(gs, name).__doc__] == []


def test_the_version_is_the_distributions():
    assert gs.__version__ == version("graphspec-toolkit")


def test_importing_the_package_loads_no_library():
    script = "import sys, graphspec; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
