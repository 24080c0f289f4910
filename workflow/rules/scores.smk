rule score:
    """Raw scores of tests."""
    input:
        plan.inputs("score"),
    output:
        "exp/jobs/score/{batch}.done",
    log:
        "exp/jobs/score/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("score", "threads")
    resources:
        mem_mb=plan.request("score", "mem_mb"),
        runtime=plan.request("score", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"


rule normalise:
    """Score normalisation, fusion and calibration."""
    input:
        plan.inputs("normalise"),
    output:
        "exp/jobs/normalise/{batch}.done",
    log:
        "exp/jobs/normalise/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("normalise", "threads")
    resources:
        mem_mb=plan.request("normalise", "mem_mb"),
        runtime=plan.request("normalise", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"
