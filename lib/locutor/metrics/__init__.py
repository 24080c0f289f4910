"""Error rates, detection costs and their uncertainty."""
