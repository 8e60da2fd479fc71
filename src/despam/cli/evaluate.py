"""`despam evaluate`: compares models on messages that they were not trained on."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import click

from despam.cli.bulk_options import cluster_option, jobs_option, require_one_place
from despam.cli.terminal import say
from despam.cli.workbench import Outputs, explain_option, workbench_options
from despam.cli.workbench_models import ModelCommand, files_among
from despam.models.registry import MODEL_NAMES

_TEST_SIZE = 0.2
_INCREMENTAL_MODELS = ("online", "bayes")
_QUICK_MODELS = (*_INCREMENTAL_MODELS, "svm")


@click.command(cls=ModelCommand)
@click.option(
    "--model",
    "models",
    metavar="NAME|FILE",
    multiple=True,
    help=f"A model to train ({', '.join(MODEL_NAMES)} or all), or a model file to test. "
    f"Repeatable. Default: {', '.join(_QUICK_MODELS)}.",
)
@click.option("--folds", metavar="K", type=click.IntRange(2), help="Cross-validate in K folds.")
@click.option("--online", is_flag=True, help="Score each message, then learn it, in order.")
@click.option(
    "--repeats",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=1,
    help="Split and train N times, with one seed after another.",
)
@jobs_option(help="Run the folds and models in N processes. Default: one after another.")
@cluster_option
@explain_option
@workbench_options
def evaluate(
    models: tuple[str, ...],
    folds: int | None,
    online: bool,
    repeats: int,
    jobs: int | None,
    cluster: str | None,
    explain: bool,
    settings: dict[str, Any],
    **options: Any,
) -> None:
    """Compare models on messages that they were not trained on.

    By default a fifth of each class is held out, and no duplicate or near duplicate crosses the
    split. Model files alone are tested on all the data. The store is never touched.

    \b
      despam evaluate spam.csv
      despam evaluate spam.csv --model all --report comparison.html
      despam evaluate new-mail/ --model mail.model
    """
    from despam.bulk.executors import open_executor
    from despam.cli.workbench_inputs import Inputs, Reader
    from despam.evaluation import plans
    from despam.evaluation.candidates import choose_candidates
    from despam.evaluation.comparison import compare
    from despam.evaluation.report.of_results import evaluation_report

    require_one_place(jobs, cluster)
    inputs, outputs = Inputs.taken_from(options), Outputs.taken_from(options)
    inputs.require_one_way_to_test(folds=folds, online=online)
    if online and repeats > 1:
        raise click.UsageError("--online keeps the order of the messages, so has no --repeats")
    names = [name for model in models for name in (MODEL_NAMES if model == "all" else [model])]
    names = names or list(_INCREMENTAL_MODELS if online else _QUICK_MODELS)
    candidates = choose_candidates(names, inputs.settings_for(names, settings))
    files = [candidate.name for candidate in candidates if candidate.trained]
    outputs.check([*inputs.paths, *files, *files_among(settings)])
    needs_insights = outputs.needs_insights(explain)

    reader = Reader(options, settings.get("vocabulary"))
    dataset = reader.dataset(inputs.data, inputs.spam, inputs.ham)
    if folds:
        plan = plans.plan_k_fold(dataset, inputs.keep, folds, inputs.seed, repeats)
    elif online:
        plan = plans.plan_online(dataset, inputs.keep)
    elif chosen := inputs.plan(dataset, reader, repeats):
        plan = chosen
    elif len(files) == len(candidates):
        plan = plans.plan_test_only(dataset, inputs.keep)
    else:
        plan = plans.plan_hold_out(dataset, inputs.keep, _TEST_SIZE, inputs.seed, repeats)

    with ExitStack() as stack:
        executor = None
        if cluster or (jobs or 1) > 1:
            executor, _ = stack.enter_context(open_executor(jobs or 1, cluster))
        results = compare(
            candidates,
            plan,
            seed=inputs.seed,
            explain=needs_insights,
            executor=executor,
            on_progress=say,
        )
    records = [result.as_dict(with_insights=explain) for result in results]
    report = partial(evaluation_report, inputs.title, results)
    outputs.deliver(report(quotes=explain), report(quotes=needs_insights), records)
