"""Every result has a view, and a view loads the drawing libraries only to draw."""

import subprocess
import sys
from dataclasses import dataclass

import graphspec as gs
from graphspec.report.display import VIEWS
from graphspec.report.plots.drawing import wide
from graphspec.report.views.base import Card, View
from graphspec.runtime.display import Displayable


def test_every_public_result_has_a_view():
    classes = [one for name in gs.__all__ if isinstance(one := getattr(gs, name), type)]
    results = [one for one in classes if issubclass(one, Displayable)]
    own = [
        one for one in results if one._view is Displayable._view and gs.Graph not in one.mro()[1:]
    ]
    assert {one.__name__ for one in own} == set(VIEWS)


def test_an_add_on_brings_its_own_view():
    class LevelView(View):
        def card(self):
            return Card("A <level>", facts={"height": self.result.height})

        def plots(self):
            return {"level": wide(lambda ax: ax.axhline(self.result.height).axes)}

    @dataclass
    class Level(Displayable):
        height: int

        def _view(self):
            return LevelView(self)

    assert gs.plot_kinds(Level(7)) == ("level",)
    assert list(Level(7).plot().lines[0].get_ydata()) == [7, 7]
    assert "A &lt;level&gt;" in Level(7)._repr_html_()


def test_views_load_no_drawing_library_and_no_add_on():
    script = """
import sys, graphspec.report.display
assert not [name for name in sys.modules if name.startswith("graphspec.points")]
import graphspec.points.views
assert not {"matplotlib", "jinja2"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
