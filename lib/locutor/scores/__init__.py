"""Cohorts, score normalisation, calibration and fusion."""
