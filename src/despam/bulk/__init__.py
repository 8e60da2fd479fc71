"""Checks many messages: in this process, on every core, or on a Dask cluster. See docs/scale.md.

Whoever does the work, batches are the same and results come in order, so the output is the same.
One mail passes through here too, so pools, Dask and pyarrow are imported only when they are used.
"""
