"""The `locutor` command. Each command imports what it needs only when it runs, so that `--help` answers at once."""

import sys

import typer

from locutor.cli import recipe
from locutor.errors import Refusal

app = typer.Typer(
    help="Speaker verification under noise and channel mismatch. To start: locutor init && locutor run",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(recipe.run)


@app.callback()
def _commands() -> None:
    pass


def main() -> None:
    try:
        app(prog_name="locutor")
    except (Refusal, OSError) as error:
        print(f"locutor: {error}", file=sys.stderr)
        sys.exit(2)
