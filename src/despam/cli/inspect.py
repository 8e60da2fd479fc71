"""`despam inspect`: what a corpus holds, and what in it would mislead a model."""

from typing import Any

import click

from despam.cli.workbench import Outputs, workbench_options
from despam.errors import CorpusError


@click.command()
@click.option(
    "--rare-below",
    metavar="N",
    type=click.IntRange(2),
    default=2,
    show_default=True,
    help="A word is rare if it occurs fewer times than this.",
)
@click.option(
    "--tokeniser",
    type=click.Choice(["despam", "keras"], case_sensitive=False),
    default="despam",
    show_default=True,
    help="How to split words: despam's way, for any script, or as Keras does by default.",
)
@workbench_options
def inspect(rare_below: int, tokeniser: str, **options: Any) -> None:
    """Look at a corpus: labels, duplicates, words and lengths.

    It warns of features that give the label away. With --test-size or --test, it also describes
    each part of the split that evaluate would make.

    \b
      despam inspect spam.csv
      despam inspect --spam junk/ --ham inbox/ --report corpus.html
    """
    from despam.cli.workbench_inputs import Inputs, Reader, read_aloud
    from despam.evaluation.inspection import inspect_examples
    from despam.evaluation.report.of_corpus import inspection_report
    from despam.models.words import keras_words, split_words

    inputs, outputs = Inputs.taken_from(options), Outputs.taken_from(options)
    outputs.check(inputs.paths)
    reader = Reader(options)
    corpus = reader.corpus(inputs.data, inputs.spam, inputs.ham)
    examples = list(read_aloud(corpus))
    if not examples:
        raise CorpusError(f"there are no messages in {inputs.title}")
    inspection = inspect_examples(
        examples,
        keras_words if tokeniser == "keras" else split_words,
        rare_below,
        split=lambda dataset: inputs.plan(dataset, reader),
        quotes=not outputs.no_quotes,
    )
    report = inspection_report(inputs.title, inspection, corpus.tables)
    record = inspection.as_dict() | {"tables": [table.as_dict() for table in corpus.tables]}
    outputs.deliver(report, report, [record])
