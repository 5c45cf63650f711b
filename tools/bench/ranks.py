"""Runs a command as two ranks on loopback, and prints what rank 0 does."""

import os
import socket
import subprocess
import sys

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
shared = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
shared |= {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
ranks = [
    subprocess.Popen(sys.argv[1:], env=os.environ | shared | {"RANK": str(rank)}, stdout=output)
    for rank, output in enumerate((None, subprocess.DEVNULL))
]
sys.exit(max(abs(rank.wait()) for rank in ranks))
