"""The launcher's command line. It reads settings itself: Snakemake would turn `007` into 7 and cut paths at `#`."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from locutor.pipeline.settings import Settings
from locutor.progress import usable_cores
from locutor.recipe.config_files import HOME, combined, parse_assignment, read_settings, read_usual_config

DRY_RUN = {"-n", "--dry-run", "--dryrun"}
# With one of these, what Snakemake has to say is the point, and it runs no job.
INFORMATIVE = DRY_RUN | {
    *("--dag", "--rulegraph", "--filegraph", "--lint", "--report", "--summary", "-S"),
    *("--list", "-l", "--list-rules", "--version", "--conda-create-envs-only"),
}
VERBOSE = {"--verbose", "-p", "--printshellcmds"}
FORCING = {"-F", "--forceall", "-f", "--force", "-R", "--forcerun"}
CONDA = {"--sdm", "--software-deployment-method", "--deployment", "--use-conda"}
CLUSTER = {"--profile", "--executor", "-e"}
CLUSTER_JOBS = 100  # as in the shipped profile


@dataclass(frozen=True)
class Arguments:
    settings: Settings  # from ./config.yaml, each --configfile and each --config in turn
    options: list[str]  # Snakemake's
    targets: list[Path]  # files under results/, where only their experiments are to run
    overwrite: bool

    @classmethod
    def parse(cls, words: Sequence[str]) -> "Arguments":
        parser = argparse.ArgumentParser("locutor run", add_help=False, allow_abbrev=False)
        parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
        parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[], type=Path)
        parser.add_argument("--profile", action="append", default=[])
        parser.add_argument("--replace", action="store_true")
        known, options = parser.parse_known_args(words)
        loose = [x for x in known.config if "=" not in x and (x in ("all", "benchmark") or x.startswith("results/"))]
        layers = [read_usual_config(Path("config.yaml")), *map(read_settings, known.configfile)]
        layers += [parse_assignment(each) for each in known.config if each not in loose]
        for profile in known.profile:
            shipped = HOME / "workflow" / "profiles" / profile
            options += ["--profile", str(shipped) if shipped.is_dir() and not Path(profile).is_dir() else profile]
        options = [*loose, *options]
        targets = [
            x
            for x, before in zip(options, ["", *options], strict=False)
            if x.startswith("results/") and before != "--report"
        ]
        return cls(combined(layers), [x for x in options if x not in targets], list(map(Path, targets)), known.replace)

    def has(self, flags: set[str]) -> bool:
        """Short flags may be run together, as in `-np`."""
        words = [word.split("=")[0] for word in self.options]
        short = [
            f"-{letter}"
            for word in words
            if word[0] == "-" and word[1:].isalpha() and word[1] not in "cj"
            for letter in word[1:]
        ]
        return not flags.isdisjoint([*words, *short])

    @property
    def cores(self) -> str | None:
        """As given by -c or -j."""
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("-c", "--cores", "-j", "--jobs", nargs="?", const="all")
        return parser.parse_known_args(self.options)[0].cores

    @property
    def width(self) -> int:
        """How many jobs can run at once."""
        if self.cores and self.cores.isdecimal():
            return max(int(self.cores), 1)
        return CLUSTER_JOBS if self.has(CLUSTER) or os.environ.get("SNAKEMAKE_PROFILE") else usable_cores()
