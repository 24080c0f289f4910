"""A process that imports the libraries once and forks for each local job, which saves each some 0.7 s of start-up.

Snakemake still decides what runs and when. The nursery ends with the launcher, however that ends.
"""

import gc
import importlib
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from locutor.recipe.dag import job_environment
from locutor.recipe.job import NURSERY

PRELOADED = ("scipy.fft", "scipy.linalg", "locutor.io.audio", "locutor.recipe.views", "locutor.methods.slots")


@contextmanager
def nursery() -> Iterator[dict[str, str]]:
    """Start one, and yield the environment that leads jobs to it. They can connect at once, and wait until it is up."""
    with tempfile.TemporaryDirectory() as private, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path := f"{private}/socket")
        listener.listen(socket.SOMAXCONN)
        command, shared = [sys.executable, "-m", __name__, str(listener.fileno())], [listener.fileno()]
        environment, quiet = os.environ | job_environment(), subprocess.DEVNULL
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=quiet, pass_fds=shared, env=environment) as server:
            listener.close()
            try:
                yield {NURSERY: path}
            finally:
                server.terminate()


def serve(listener: socket.socket) -> None:
    import numpy as np

    from locutor.kernels import fast_exp
    from locutor.recipe.running import run_logged

    for module in PRELOADED:
        importlib.import_module(module)
    fast_exp(np.float32(0))  # the first compiled function loads numba's own tables
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # finished jobs are reaped by the system
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    arguments = connection.makefile("rb").read().decode().split("\0")
                    connection.sendall(b"%d" % run_logged(*arguments))
                finally:
                    os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
