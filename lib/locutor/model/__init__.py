"""A trained system: train, save, load, enrol, score and decide."""
