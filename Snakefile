"""Speaker-verification experiments, from audio to tables and figures.

The planner turns the experiments that the config names into stages, each in a folder exp/<rule>/<label>-<hash>/. The
hash covers the stage's options, its parents and its source code, so equal stages run once and stale ones are never
met. Every rule serves all the methods of its kind: see docs/architecture.md.
"""

import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(workflow.basedir, "lib")))

from locutor.recipe.dag import Dag, job_command

if "planned" not in config:

    configfile: str(Path(workflow.basedir, "config.yaml"))


plan = Dag.of(config, workflow.is_main_process)

USE_CONDA = "conda" in map(str, workflow.deployment_settings.deployment_method)
ENVIRONMENT = "../../envs/locutor.yaml" if USE_CONDA or "{" not in workflow.basedir else None
JOB = job_command(USE_CONDA)


report: "workflow/report/workflow.rst"


wildcard_constraints:
    stage=r"[^/]+",
    experiment=r"[^/]+",


rule all:
    input:
        f"results/{plan.name}/report.html",
        lambda wildcards: FIGURES,


include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/report.smk"
