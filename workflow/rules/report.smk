# Which figures an experiment draws is known only afterwards, so `--report` takes those that it finds.
figure = partial(report, caption=workflow.current_basedir.join("../report/figure.rst"))
FIGURES = [
    figure(str(path), category=experiment, labels={"file": path.name})
    for experiment in plan.experiments
    for path in sorted(Path("results", plan.name, experiment).glob("*.png"))
    if any(word.split("=")[0] == "--report" for word in sys.argv)
]


rule report:
    """One experiment's metrics, tables, figures and verdicts."""
    input:
        scores=plan.scores,
        plan=f"exp/plans/{plan.name}/{{experiment}}.json",
    output:
        report(f"results/{plan.name}/{{experiment}}/metrics.tsv", caption="../report/metrics.rst", category="{experiment}", labels={"file": "metrics.tsv"}),
        f"results/{plan.name}/{{experiment}}/README.md",
    log:
        f"exp/plans/{plan.name}/{{experiment}}.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=60,
    shell:
        "{params.job} {input.plan:q} {threads} {log:q}"


rule page:
    """The page that gathers the experiments, the corpus and the provenance."""
    input:
        expand(rules.report.output, experiment=plan.experiments),
        plan=f"exp/plans/{plan.name}/report.html.json",
    output:
        report(f"results/{plan.name}/report.html", caption="../report/page.rst", category="Summary"),
    log:
        f"exp/plans/{plan.name}/report.html.log",
    params:
        job=JOB,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        "{params.job} {input.plan:q} {threads} {log:q}"
