"""`despam learn` and `despam forget`"""

from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from despam.cli.corpus_options import labelled_data, read_options
from despam.cli.messages import given_messages, paths_argument, text_option
from despam.cli.options import filter_options, json_option, open_filter
from despam.cli.terminal import json_line, printable, say, with_progress
from despam.corpus import read_corpus

if TYPE_CHECKING:
    from despam.spam_filter import SpamFilter


@click.command()
@labelled_data
@click.option("--spam-text", metavar="TEXT", multiple=True, help="A text that is spam. Repeatable.")
@click.option("--ham-text", metavar="TEXT", multiple=True, help="A text that is ham. Repeatable.")
@json_option
@filter_options
def learn(
    data: tuple[str, ...],
    spam_text: tuple[str, ...],
    ham_text: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Teach examples: all of them or, if any is at fault, none.

    DATA carries its own labels: a table, or folders named spam and ham, or an archive of these.
    """
    spam_filter = open_filter(options)
    texts = [*((text, "spam") for text in spam_text), *((text, "ham") for text in ham_text)]
    corpus = read_corpus(*data, **options) if data or options["spam"] or options["ham"] else None
    if corpus is None and not texts:
        raise click.UsageError("Give labelled DATA, or --spam PATH or --ham PATH.")
    learned = spam_filter.learn_many(with_progress(chain(corpus or (), texts), "Learning"))
    for note in corpus.notes() if corpus else ():
        say(note)
    remarks = {
        "relabelled": learned.relabelled,
        "already known": learned.known,
        "dropped to stay within the limit": learned.dropped,
    }
    summary = f"Learned {learned.spam:,} spam and {learned.ham:,} ham" + "".join(
        f", {count:,} {remark}" for remark, count in remarks.items() if count
    )
    _report(spam_filter, summary, learned._asdict(), as_json)


@click.command()
@paths_argument
@text_option
@click.option("--everything", is_flag=True, help="Erase the user that --user names, rules and all.")
@json_option
@filter_options
@read_options
def forget(
    paths: tuple[str, ...], texts: tuple[str, ...], everything: bool, as_json: bool, **options: Any
) -> None:
    """Erase examples, and all that they taught."""
    spam_filter = open_filter(options)
    if not everything:
        examples = with_progress(given_messages(paths, texts, options), "Forgetting")
        count = spam_filter.forget_many(example.message for example in examples)
        summary = f"Forgot {count:,}" if count else "Forgot nothing: none of that was taught"
        _report(spam_filter, summary, {"forgotten": count}, as_json)
    elif spam_filter.user and not paths and not texts:
        count, rules = spam_filter.forget_user(spam_filter.user)
        summary = f"Forgot {count:,} examples and {rules:,} rules"
        _report(spam_filter, summary, {"forgotten": count, "rules": rules}, as_json)
    else:
        raise click.UsageError("--everything takes --user NAME, and no messages.")


def _report(spam_filter: "SpamFilter", summary: str, counts: dict[str, int], as_json: bool) -> None:
    store, user = spam_filter.store.database.location, spam_filter.user
    if as_json:
        click.echo(json_line({**counts, "store": store, "user": user}))
    else:
        click.echo(printable(f"{summary} (for {user or 'the site'}, in {store})"))
