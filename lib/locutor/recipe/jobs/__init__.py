"""What the rules run. Each module has `run(spec, threads)`, and imports no more than it needs."""
