"""`despam train`: makes a model file from labelled messages."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from despam.cli.terminal import say
from despam.cli.workbench import OUTPUT_FILE, Outputs, explain_option, workbench_options
from despam.cli.workbench_models import ModelCommand, files_among
from despam.files import replacing
from despam.models.base import Model
from despam.models.registry import MODEL_NAMES, model_class


@click.command(cls=ModelCommand)
@click.option(
    "--model",
    "name",
    type=click.Choice(MODEL_NAMES, case_sensitive=False),
    default="online",
    show_default=True,
    help="The model to train.",
)
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The model file to write.")
@click.option(
    "--export-vocabulary",
    type=OUTPUT_FILE,
    help="Also write the model's words, one a line, in index order.",
)
@explain_option
@workbench_options
def train(
    name: str,
    output: Path,
    export_vocabulary: Path | None,
    explain: bool,
    settings: dict[str, Any],
    **options: Any,
) -> None:
    """Train a model, and write it as one file for check and filter.

    It learns from all the data, unless --test-size holds some out.

    \b
      despam train spam.csv --model svm -o sms.model
      despam train spam.csv --model dense -o sms.model --test-size 0.2 --report dense.html
    """
    from despam.cli.workbench_inputs import Inputs, Reader
    from despam.evaluation.candidates import choose_candidates
    from despam.evaluation.comparison import train_model
    from despam.evaluation.plans import plan_training_only
    from despam.evaluation.report.of_results import training_report
    from despam.models.file import save_model

    inputs, outputs = Inputs.taken_from(options), Outputs.taken_from(options)
    (candidate,) = choose_candidates([name], inputs.settings_for([name], settings))
    if export_vocabulary and model_class(name).vocabulary is Model.vocabulary:
        raise click.UsageError(f"{name} keeps no list of words, so has no --export-vocabulary")
    outputs.check([*inputs.paths, *files_among(settings)], output, export_vocabulary)
    needs_insights = outputs.needs_insights(explain)

    reader = Reader(options, settings.get("vocabulary"))
    dataset = reader.dataset(inputs.data, inputs.spam, inputs.ham)
    plan = inputs.plan(dataset, reader) or plan_training_only(dataset)
    model, result = train_model(
        candidate, plan, seed=inputs.seed, explain=needs_insights, on_progress=say
    )
    save_model(model, output)
    if export_vocabulary:
        with replacing(export_vocabulary) as draft:
            draft.write_text("".join(f"{word}\n" for word in model.vocabulary()), "utf-8")

    record = result.as_dict(with_insights=explain) | {"file": str(output)}
    report = partial(training_report, inputs.title, model, result)
    outputs.deliver(report(quotes=explain), report(quotes=needs_insights), [record])
    say(f"Wrote the model to {output}. Use it with: despam check --model FILE")
