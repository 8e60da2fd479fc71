"""Options of the commands that read messages from files."""

import click

from despam.cli.options import together
from despam.corpus import FORMATS

_PATH = click.Path(allow_dash=True, readable=False)
# These reach a command under the names that `read_corpus` and `read_messages` take.
read_options = together(
    click.option("--text-column", metavar="NAME", help="The column of texts, by name or number."),
    click.option("--label-column", metavar="NAME", help="The column of labels, by name or number."),
    click.option("--sheet", metavar="NAME", help="A spreadsheet's sheet, by name or number."),
    click.option("--encoding", metavar="NAME", help="The encoding of text files, such as gb18030."),
    *(
        click.option(
            f"--{label}-label",
            f"{label}_labels",
            metavar="VALUE",
            multiple=True,
            help=f"A value in the label column that means {label}. Repeatable.",
        )
        for label in ("spam", "ham")
    ),
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        help="How to read files whose content does not tell. 'text' is one message a file.",
    ),
)
labelled_data = together(
    click.argument("data", nargs=-1, type=_PATH),
    *(
        click.option(
            f"--{label}",
            metavar="PATH",
            type=_PATH,
            multiple=True,
            help=f"A file or folder of nothing but {label}. Repeat it for each path.",
        )
        for label in ("spam", "ham")
    ),
    read_options,
)
