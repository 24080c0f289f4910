rule features:
    """Audio to the speech frames of one shard: corruption, enhancement, masks and cepstra."""
    input:
        plan.inputs("features"),
    output:
        "exp/features/{stage}/done.json",
    log:
        "exp/features/{stage}/log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        "{params.job} exp/features/{wildcards.stage:q} {threads} {log:q}"


rule statistics:
    """Baum-Welch statistics of one shard of background speech."""
    input:
        plan.inputs("statistics"),
    output:
        "exp/statistics/{stage}/done.json",
    log:
        "exp/statistics/{stage}/log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    shell:
        "{params.job} exp/statistics/{wildcards.stage:q} {threads} {log:q}"
