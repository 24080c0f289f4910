"""The `locutor` command. Each command imports what it needs only when it runs, so that `--help` answers at once."""

import atexit
import gc
import signal
import sys
import warnings
from typing import Annotated, Any

import typer

from locutor import __version__
from locutor.cli import (
    calibrate,
    check,
    compare,
    degrade,
    enhance,
    evaluate,
    exported,
    match,
    methods,
    quantise,
    recipe,
    score,
)
from locutor.errors import Caveat, Refusal

PASSES_ON = {"allow_extra_args": True, "ignore_unknown_options": True}  # to the launcher, and then to Snakemake

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command()(recipe.init)
app.command(context_settings=PASSES_ON)(recipe.run)
app.command()(recipe.clean)
app.command()(check.check)
app.command(context_settings=PASSES_ON)(methods.methods)
app.command("eval")(evaluate.evaluate)
app.command()(compare.compare)
app.command(context_settings=PASSES_ON)(recipe.export)
app.command()(match.match)
app.command()(quantise.quantise)
app.command()(exported.enrol)
app.command()(exported.verify)
app.command()(exported.identify)
app.command()(score.score)
app.command()(calibrate.calibrate)
app.command()(enhance.enhance)
app.command()(degrade.degrade)
app.command(context_settings=PASSES_ON)(recipe.features)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"locutor {__version__}")
        raise typer.Exit


@app.callback()
def _commands(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Speaker verification under noise and channel mismatch.

    \b
    Example:
      locutor init && locutor run                  the reports' experiments, on a built-in sample
      locutor run --config corpus=my/speech        the same, on your own speech
      locutor match a.wav b.wav                    the same person? Nothing to train
      locutor export --help                        each command's options, and an example
    """


def _show_warning(message: Warning | str, category: type[Warning], *place: Any, **_: Any) -> None:
    text = (
        f"Note: {message}\n" if issubclass(category, Caveat) else warnings.formatwarning(message, category, *place[:2])
    )
    sys.stderr.write(text)


def run_command(arguments: list[str]) -> None:
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            app(arguments, prog_name="locutor")
        except (Refusal, OSError) as error:
            from locutor.methods.plugins.loading import explain

            if not (message := explain(error)):
                raise
            print(f"locutor: {message}", file=sys.stderr)
            sys.exit(2)


def main() -> None:
    """Imports make many objects and no garbage, and searching them for cycles would be a fifth of a short command."""
    gc.set_threshold(100_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that jobs stop and partial files go
    run_command(sys.argv[1:])
