"""The launcher's command line. It reads settings itself: Snakemake would turn `007` into 7 and cut paths at `#`."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from locutor.recipe.config_files import merged, parse_assignment, read_settings
from locutor.recipe.home import HOME

# With one of these, what Snakemake has to say is the point.
INFORMATIVE = {
    *("-n", "--dry-run", "--dryrun", "--dag", "--rulegraph", "--filegraph", "--lint", "--report", "--summary", "-S"),
    *("--list", "-l", "--list-rules", "--verbose", "-p", "--printshellcmds", "--version", "--conda-create-envs-only"),
}
# With one of these, jobs may run on another machine or in another environment.
ELSEWHERE = {"--profile", "--executor", "-e", "--sdm", "--software-deployment-method", "--deployment", "--use-conda"}


@dataclass(frozen=True)
class Arguments:
    settings: dict[str, Any]  # from ./config.yaml, each --configfile and each --config in turn
    options: list[str]  # Snakemake's

    @classmethod
    def parse(cls, words: Sequence[str]) -> "Arguments":
        parser = argparse.ArgumentParser("locutor run", add_help=False, allow_abbrev=False)
        parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
        parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[], type=Path)
        parser.add_argument("--profile", action="append", default=[])
        known, options = parser.parse_known_args(words)
        targets = [x for x in known.config if "=" not in x and (x in ("all", "benchmark") or x.startswith("results/"))]
        files = [*filter(Path.is_file, [Path("config.yaml")]), *known.configfile]
        layers = [*map(read_settings, files), *(parse_assignment(x) for x in known.config if x not in targets)]
        for profile in known.profile:
            shipped = HOME / "workflow" / "profiles" / profile
            options += ["--profile", str(shipped) if shipped.is_dir() and not Path(profile).is_dir() else profile]
        return cls(reduce(merged, layers, dict[str, Any]()), [*targets, *options])

    def has(self, flags: set[str]) -> bool:
        return any(word.split("=")[0] in flags for word in self.options)
