# Snakemake reads this beside the Snakefile, under the launcher and on its own alike.
scheduler: greedy # plans faster, and the jobs are alike
rerun-triggers: mtime # a stage's name already covers its options and its code
rerun-incomplete: true
nolock: true # locutor's own lock excludes other runs, and a crash cannot leave that one stale
