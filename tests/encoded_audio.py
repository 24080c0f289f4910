"""Compressed audio as FFmpeg writes it to a file or to a pipe."""

import io

import av
import numpy as np


class Pipe(io.RawIOBase):
    """A writer cannot go back in it to complete a header."""

    def __init__(self):
        self.content = bytearray()

    def write(self, data):
        self.content += data
        return len(data)

    def writable(self):
        return True


def encode(path, samples, rate, container, codec, piped=False, bit_rate=None, coding=None, **options):
    planes = np.ascontiguousarray(np.atleast_2d(samples.T), np.float32)
    layout = "mono" if len(planes) == 1 else "stereo"
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(sink := Pipe() if piped else str(path), "w", container, options) as output:
        stream = output.add_stream(codec, rate, coding or {}, layout=layout)
        if bit_rate:
            stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    if piped:
        path.write_bytes(sink.content)
    return path
