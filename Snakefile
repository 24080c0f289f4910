"""Speaker-verification experiments, from audio to tables and figures.

The planner turns the config's experiments into stages, each cached in a folder exp/<rule>/<label>-<fingerprint>/. A
cached stage is reused only if its options, inputs and code are unchanged. A job is a batch of stages of one rule, and
every rule serves all the methods of its kind: see docs/architecture.md.
"""

import sys
import threading
from pathlib import Path

sys.path.insert(0, str(Path(workflow.basedir, "lib")))

from locutor.engine.jobs import Schedule, job_command

USE_CONDA = "conda" in map(str, workflow.deployment_settings.deployment_method)
ENVIRONMENT = "../../envs/locutor.yaml" if USE_CONDA or "{" not in workflow.basedir else None
JOB = job_command(USE_CONDA)

if "planned" not in config and workflow.is_main_process:
    from locutor.report.plain_snakemake import plan_jobs

    start = plan_jobs(config, USE_CONDA, workflow.output_settings.dryrun)

    onstart:
        start()


plan = Schedule.load()


onsuccess:
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()  # its scheduler leaves some running, which would hold up the end by a second


report: "workflow/report/workflow.rst"


wildcard_constraints:
    batch=r"[0-9a-f]+",


rule all:
    input:
        plan.last(),
        lambda wildcards: REPORTED,


include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/report.smk"
