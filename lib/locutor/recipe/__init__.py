"""The Snakemake recipe: configuration, planning, and the jobs that its rules run."""
