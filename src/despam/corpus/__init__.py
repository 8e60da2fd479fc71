"""Reads messages and their labels from files as users have them. See docs/corpora.md."""

from despam.corpus.example import Example
from despam.corpus.notes import Table
from despam.corpus.options import FORMATS, ReadOptions
from despam.corpus.reader import Corpus, read_corpus, read_messages

__all__ = ["FORMATS", "Corpus", "Example", "ReadOptions", "Table", "read_corpus", "read_messages"]
