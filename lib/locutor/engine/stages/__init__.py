"""The kinds of stage. Each has a module of its own, so that an edit to one reruns no other."""
