rule score:
    """Raw scores of one shard of tests."""
    input:
        plan.inputs("score"),
    output:
        "exp/score/{stage}/done.json",
    log:
        "exp/score/{stage}/log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=240,
    shell:
        "{params.job} exp/score/{wildcards.stage:q} {threads} {log:q}"


rule normalise:
    """Score normalisation, fusion and calibration for all of an experiment's systems."""
    input:
        plan.inputs("normalise"),
    output:
        "exp/normalise/{stage}/done.json",
    log:
        "exp/normalise/{stage}/log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        "{params.job} exp/normalise/{wildcards.stage:q} {threads} {log:q}"
