"""One reader for each layout of a corpus. All end in the same list of utterances."""
