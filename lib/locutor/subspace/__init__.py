"""Factor analysis of supervectors, and back ends for fixed-length vectors."""
