"""Noise trackers, and filters that take the noise out of a signal."""
