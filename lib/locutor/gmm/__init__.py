"""Diagonal Gaussian mixtures: training, adaptation, scoring and compensation."""
