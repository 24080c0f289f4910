"""Sequence kernels and support vector machines."""
