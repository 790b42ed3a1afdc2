"""The columns of a table while their jobs are given out, and the refusals that list them."""

from collections.abc import Iterable, Sequence

from rrcdata.core.findings import Place, RrcdataError, excerpt, refusal
from rrcdata.formats.generic.table_names import key


class FreeColumns:
    """The named columns that have no job yet, and the first of their cells."""

    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[str]], where: str) -> None:
        self.header = header
        self.where = where
        self.columns = [column for column, name in enumerate(header) if name]
        self._rows = rows

    def cells(self, column: int) -> list[str]:
        """List the cells of a column that are not empty."""
        return [row[column].strip() for row in self._rows if column < len(row) and row[column].strip()]

    def name(self, column: int) -> str:
        """Give a column's name in the spelling of `key`."""
        return key(self.header[column])

    def share_equal(self, first: int, second: int) -> float:
        """Of the rows, those in which two columns say the same."""
        pairs = [(row[first], row[second]) for row in self._rows if max(first, second) < len(row)]
        return sum(one == other != "" for one, other in pairs) / max(len(pairs), 1)

    def called(self, keys: Iterable[str]) -> list[int]:
        """Find the free columns that have one of these names, in the order of the names."""
        return [column for wanted in keys for column in self.columns if self.name(column) == wanted]

    def claim(self, column: int) -> int:
        self.columns.remove(column)
        return column

    def claim_named(self, name: str) -> int:
        """The column that an option names."""
        exact = [column for column in self.columns if self.header[column] == name.strip()]
        fitting = exact or self.called([key(name)])
        if len(fitting) == 1:
            return self.claim(fitting[0])
        cause = f"the table has {len(fitting) or 'no'} free columns called {excerpt(name)}"
        cure = f"Its columns are {self.listing(range(len(self.header)))}."
        raise refusal("bad-file", Place(self.where), cause=cause, cure=cure)

    def listing(self, columns: Iterable[int]) -> str:
        return ", ".join(excerpt(self.header[column]) for column in list(columns)[:30] if self.header[column])

    def unclear(self, option: str, what: str, columns: Sequence[int], also: str = "") -> RrcdataError:
        cause = f"nothing says which column holds {what}: {self.listing(columns) or 'none is left'}"
        example = self.header[columns[0]] if columns else "COLUMN"
        cure = f"Name it, as in --from {excerpt(f'table:{option}={example}')}.{also}"
        return refusal("ambiguous-format", Place(self.where), cause=cause, cure=cure)
