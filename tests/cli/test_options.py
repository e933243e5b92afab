"""The command spells the library's options as flags, in errors and in notes."""

from pathlib import Path

import pytest

import graphspec as gs
from graphspec.runtime.messages import Note, Option


@pytest.fixture
def spelled(cli, monkeypatch):
    """How a command's error spells an option in its remedy."""

    def spell(option, line="analyze karate"):
        def refuse(*arguments, **options):
            raise gs.InputError("x", "y", option)

        monkeypatch.setattr("graphspec.cli.inputs.read", refuse)
        return cli(line).err.removeprefix("error: x: y; ").rstrip()

    return spell


@pytest.mark.parametrize(
    ("option", "typed"),
    [
        (Option("max_k"), "--max-k"),
        (Option("k", 2), "-k 2"),
        (Option("min_weight", 0), "--min-weight 0"),
        (Option("weight", "combined score"), "--weight 'combined score'"),
        (Option("columns", ["a", "b"]), "--columns a,b"),
        (Option("unweighted", True), "--unweighted"),
        (Option("unweighted", False), "no --unweighted"),
        (Option("header", True), "--header"),
        (Option("header", False), "--no-header"),
        (Option("kind", "knn"), "--similarity knn"),
        (Option("is_points", True, in_python="read_points()"), "--points"),
        (Option("landmarks", 9), "--landmarks 9 (an option of graphspec cluster)"),
        (Option("positions", 1), "positions=1"),
    ],
)
def test_an_option_is_spelled_as_it_is_typed(spelled, option, typed):
    assert spelled(option) == typed


def test_the_running_command_decides(spelled):
    assert spelled(Option("landmarks", 9), "cluster karate") == "--landmarks 9"


def test_a_users_text_is_not_taken_for_an_option(spelled):
    assert spelled("rename the column weight='k=2'") == "rename the column weight='k=2'"


def test_a_note_made_elsewhere_has_flags_in_the_terminal_the_json_and_the_report(cli, monkeypatch):
    note = Note("Weights were used", ("pass ", Option("unweighted", True)))
    graph = gs.load_dataset("karate").with_notes(note)
    monkeypatch.setattr("graphspec.cli.inputs.read", lambda path: graph)
    done, typed = (
        cli("analyze karate --json --report r.html"),
        "Weights were used; pass --unweighted.",
    )
    assert typed in done.err and typed in done.json["notes"]
    assert f"<li>{typed}</li>" in Path("r.html").read_text(encoding="utf-8")
    assert "Weights were used; pass unweighted=True." in gs.analyze(graph).to_dict()["notes"]
