"""Reading and writing files: audio, tables, trial lists, scores, vectors, Kaldi folders and archives."""
