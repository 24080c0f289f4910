rule features:
    """Audio to static frames: corruption, enhancement, masks and cepstra."""
    input:
        plan.inputs("features"),
    output:
        "exp/jobs/features/{batch}.done",
    log:
        "exp/jobs/features/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("features", "threads")
    resources:
        mem_mb=plan.request("features", "mem_mb"),
        runtime=plan.request("features", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"


rule statistics:
    """Baum-Welch statistics of background speech."""
    input:
        plan.inputs("statistics"),
    output:
        "exp/jobs/statistics/{batch}.done",
    log:
        "exp/jobs/statistics/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("statistics", "threads")
    resources:
        mem_mb=plan.request("statistics", "mem_mb"),
        runtime=plan.request("statistics", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"


rule embeddings:
    """One vector for each utterance, such as an i-vector."""
    input:
        plan.inputs("embeddings"),
    output:
        "exp/jobs/embeddings/{batch}.done",
    log:
        "exp/jobs/embeddings/{batch}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: plan.request("embeddings", "threads")
    resources:
        mem_mb=plan.request("embeddings", "mem_mb"),
        runtime=plan.request("embeddings", "runtime"),
    shell:
        "{params.job} {output:q} {threads} 2>&1 | tee {log:q}"
