"""The graph of stages that trains and scores systems: its fingerprints, its cache and its jobs."""
