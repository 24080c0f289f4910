"""The methods that a system can name, one module per family."""
