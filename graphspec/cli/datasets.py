"""``graphspec datasets``: what is bundled, and who made it."""

from dataclasses import asdict

import click

from graphspec.cli.options import command, output_option
from graphspec.cli.run import Run
from graphspec.datasets import Dataset, list_datasets, load_dataset
from graphspec.io.write import write, write_table
from graphspec.report.text_layout import fields, sections
from graphspec.runtime.errors import InputError, check_choice


@command(examples=["graphspec datasets", "graphspec datasets karate -o karate.csv"])
@click.argument("name", required=False)
@output_option("Write the data set NAME in the format that FILE ends in (- prints it).")
def datasets(run: Run, name: str | None, output: str | None) -> None:
    """List the bundled data sets with their credit and terms. Any command takes one's name as
    its INPUT.
    """
    listed = list_datasets()
    if name is not None:
        check_choice("NAME", name, listed)
        listed = {name: listed[name]}
        if output:
            run.check_outputs([str(listed[name].path)], output)
            writer = write_table if listed[name].kind == "points" else write
            writer(output, load_dataset(name))
    elif output:
        raise InputError(output, "no data set is named", "try graphspec datasets karate -o FILE")
    record = {"datasets": [asdict(dataset) for dataset in listed.values()]}
    run.emit(record, sections(*map(_described, listed.values())))


def _described(dataset: Dataset) -> str:
    groups = f"; known groups in `{dataset.groups}`" if dataset.groups else ""
    return fields(
        [
            (dataset.name, f"{dataset.description}{groups}"),
            ("", f"Credit: {dataset.credit}"),
            ("", f"Terms: {dataset.terms}"),
        ]
    )
