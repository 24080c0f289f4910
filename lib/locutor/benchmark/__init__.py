"""Our speed beside that of other toolkits, on the same data in the same run."""
