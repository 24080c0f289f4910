"""Speaker models and their scores."""
