"""The options that override what a reader would find out for itself."""

from dataclasses import dataclass

from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option


@dataclass(frozen=True)
class ReadOptions:
    """See ``read``. None leaves the matter to the file."""

    format: str | None = None
    weight: str | int | None = None
    unweighted: bool = False
    source: str | int | None = None
    target: str | int | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(
                Option("decimal"), f"{self.decimal!r} is not a decimal mark", "give '.' or ','"
            )
