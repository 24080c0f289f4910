"""What every rule runs: `python -m locutor.recipe.job TARGET THREADS LOG`.

On the launcher's own machine, it hands the work to the nursery, whose processes have made their imports already.
"""

import os
import socket
import sys

NURSERY = "LOCUTOR_NURSERY"  # the variable that holds its socket's path


def main(arguments: list[str]) -> int:
    if NURSERY not in os.environ:
        from locutor.recipe.running import run_logged

        return run_logged(*arguments)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[NURSERY])
        connection.sendall("\0".join(arguments).encode())
        connection.shutdown(socket.SHUT_WR)
        if not (status := connection.recv(1)):
            print(f"locutor: {arguments[0]} was killed, perhaps for want of memory.", file=sys.stderr)
        return int(status or 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
