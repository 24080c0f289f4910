"""Simulated damage to a signal, for test conditions and for augmenting training speech."""
