"""launch.py CODES COMMAND...: starts a rank on loopback for each exit code, and expects those.

In CODES, such as 0,137, a dash is a rank that never starts, and `stop` one that stops itself.
Rank N's output is printed in its turn, with `N: ` before each line.
"""

import os
import socket
import subprocess
import sys
import tempfile

codes, command = sys.argv[1].split(","), sys.argv[2:]
with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
shared = {"WORLD_SIZE": str(len(codes)), "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
shared |= {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}

ranks, wrong = [], []
for rank, code in enumerate(codes):
    if code != "-":
        log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        variables = os.environ | shared | {"RANK": str(rank)}
        process = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
        ranks.append((rank, code, process, log))
try:
    for rank, code, process, _ in ranks:
        if code != "stop":
            status = process.wait(timeout=240)
            if str(status if status >= 0 else 128 - status) != code:
                wrong.append(f"rank {rank} ended with {status}")
finally:
    for rank, _, process, log in ranks:
        process.kill()
        log.seek(0)
        print("".join(f"{rank}: {line}" for line in log), end="")
sys.exit(", ".join(wrong) or None)
