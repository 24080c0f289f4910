"""From settings to a resolved chain of steps, and running that chain on an utterance."""
