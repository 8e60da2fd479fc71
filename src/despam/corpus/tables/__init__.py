"""Tables of any format: each is read as rows, and the rows become examples in one place."""

from despam.corpus.tables.examples import read_table

__all__ = ["read_table"]
