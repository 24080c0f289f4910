"""From the bytes of an audio file to blocks of samples. `io.audio` is the way in."""
