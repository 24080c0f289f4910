# Which figures an experiment draws is known only afterwards, so `--report` takes the files that a finished run left.
CAPTIONS = workflow.current_basedir.join("../report")
REPORTED = [report(str(path), caption=CAPTIONS.join(f"{kind}.rst"), category=path.parent.name, labels={"file": path.name}) for path, kind in plan.finished_files() if any(word.split("=")[0] == "--report" for word in sys.argv)]


rule report:
    """Experiments' metrics, tables, figures and verdicts."""
    input:
        plan.inputs("report"),
    output:
        "exp/jobs/report/{batch}.done",
    log:
        "exp/jobs/report/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("report", "threads")
    resources:
        mem_mb=plan.request("report", "mem_mb"),
        runtime=plan.request("report", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"


rule page:
    """The page that gathers the experiments, the corpus and the provenance."""
    input:
        plan.inputs("page"),
    output:
        "exp/jobs/page/{batch}.done",
    log:
        "exp/jobs/page/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("page", "threads")
    resources:
        mem_mb=plan.request("page", "mem_mb"),
        runtime=plan.request("page", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"
