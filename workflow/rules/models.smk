rule ubm:
    """Universal background models, by EM."""
    input:
        plan.inputs("ubm"),
    output:
        "exp/jobs/ubm/{batch}.done",
    log:
        "exp/jobs/ubm/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("ubm", "threads")
    resources:
        mem_mb=plan.request("ubm", "mem_mb"),
        runtime=plan.request("ubm", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"


rule train:
    """Any other step that learns from background speech: a subspace, a transform or a classifier."""
    input:
        plan.inputs("train"),
    output:
        "exp/jobs/train/{batch}.done",
    log:
        "exp/jobs/train/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("train", "threads")
    resources:
        mem_mb=plan.request("train", "mem_mb"),
        runtime=plan.request("train", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"


rule enrol:
    """The models of target or cohort speakers."""
    input:
        plan.inputs("enrol"),
    output:
        "exp/jobs/enrol/{batch}.done",
    log:
        "exp/jobs/enrol/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("enrol", "threads")
    resources:
        mem_mb=plan.request("enrol", "mem_mb"),
        runtime=plan.request("enrol", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"
