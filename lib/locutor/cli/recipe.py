"""The commands that set up, run and tidy the recipe in the current folder."""

import os

import typer


def run(context: typer.Context) -> None:
    """Run experiments in this folder, on all cores.

    Settings come from ./config.yaml, then each --configfile FILE, then --config KEY=VALUE ... Other options go on to
    Snakemake, such as -n, -c 1 or --profile slurm.

    \b
    Example:
      locutor run --config corpus=my/speech 'run=[mf]' 'sweep={ubm.gaussians: [64, 256]}'
    """
    from locutor.recipe.launch import launch

    raise typer.Exit(launch(context.args, os.environ.get("LOCUTOR_COMMAND", "locutor run")))
