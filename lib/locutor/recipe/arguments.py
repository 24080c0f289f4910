"""The launcher's command line. It reads settings itself: Snakemake would turn `007` into 7 and cut paths at `#`."""

import argparse
import io
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from locutor.errors import Refusal
from locutor.pipeline.settings import Settings
from locutor.progress import usable_cores
from locutor.recipe.config_files import HOME, combined, parse_assignment, read_settings, read_usual_config

# Snakemake's options, by the names that its parser gives them.
DRY_RUN = {"dryrun"}
REPORT = {"report", "reporter"}
# With one of these, what Snakemake has to say is the point, and it runs no job.
INFORMATIVE = {
    *DRY_RUN,
    *REPORT,
    *("dag", "rulegraph", "filegraph", "d3dag", "lint", "summary", "detailed_summary", "print_compilation"),
    *("list_rules", "list_target_rules", "list_conda_envs", "conda_create_envs_only", "containerize"),
}
VERBOSE = {"verbose", "printshellcmds"}
FORCING = {"forceall", "force", "forcerun"}
CORES = {"cores", "jobs"}
CLUSTER_JOBS = 100  # as in the shipped profile


@dataclass(frozen=True)
class Arguments:
    settings: Settings  # from ./config.yaml, each --configfile and each --config in turn
    options: list[str]  # Snakemake's
    overwrite: bool = False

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
        return cls(combined(layers), [*loose, *options], known.replace)

    def has(self, names: set[str]) -> bool:
        return any(self._parsed.get(name) for name in names)

    @property
    def uses_conda(self) -> bool:
        return self.has({"use_conda"}) or "conda" in map(str, self._parsed.get("software_deployment_method", ()))

    @property
    def targets(self) -> list[str]:
        """Files under results/, where only their experiments are to run."""
        named = (word for key in ("targets", "forcerun") for word in self._parsed.get(key) or ())
        return [word for word in named if Path(word).parts[:1] == ("results",)]

    @property
    def width(self) -> int:
        """How many jobs can run at once."""
        cores, jobs = (self._parsed.get(key) for key in ("cores", "jobs"))
        if self._parsed.get("executor") in (None, "local", "dryrun", "touch"):
            return max(cores or min(jobs or usable_cores(), CLUSTER_JOBS), 1)
        return min(jobs or CLUSTER_JOBS, CLUSTER_JOBS)

    @cached_property
    def _parsed(self) -> Mapping[str, Any]:
        """Only Snakemake's own parser knows its abbreviations and profiles. It is slow to import."""
        if not self.options and not os.environ.get("SNAKEMAKE_PROFILE"):
            return {}
        from snakemake.cli import parse_args
        from snakemake.exceptions import CliException, WorkflowError

        try:
            with redirect_stderr(said := io.StringIO()):
                return vars(parse_args(["--snakefile", str(HOME / "Snakefile"), *self.options])[1])
        except (CliException, WorkflowError) as error:
            raise Refusal(f"Snakemake's options: {error}") from None
        except SystemExit as ending:
            if not ending.code:  # it has shown its version
                raise
            raise Refusal(f"Snakemake's options: {re.split('[Ee]rror: ', said.getvalue())[-1].strip()}") from None
