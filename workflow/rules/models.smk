rule ubm:
    """The universal background model, by EM."""
    input:
        plan.inputs("ubm"),
    output:
        "exp/ubm/{stage}/done.json",
    log:
        "exp/ubm/{stage}/log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=2000,
        runtime=240,
    shell:
        "{params.job} exp/ubm/{wildcards.stage:q} {threads} {log:q}"


rule train:
    """Any other step that learns from background speech: a subspace, a transform or a classifier."""
    input:
        plan.inputs("train"),
    output:
        "exp/train/{stage}/done.json",
    log:
        "exp/train/{stage}/log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=240,
    shell:
        "{params.job} exp/train/{wildcards.stage:q} {threads} {log:q}"


rule enrol:
    """The models of one shard of target or cohort speakers."""
    input:
        plan.inputs("enrol"),
    output:
        "exp/enrol/{stage}/done.json",
    log:
        "exp/enrol/{stage}/log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        "{params.job} exp/enrol/{wildcards.stage:q} {threads} {log:q}"
