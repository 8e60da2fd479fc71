"""The workbench: looks at a corpus, trains models on it and compares them honestly."""
