import subprocess
import sys

FORKS = """
import ctypes, os, pathlib, sys
from flightgraph.base.interruption import interruptible
from flightgraph.engines.ros.forking import fork_each
from flightgraph.engines.ros.plan import Process

libc = ctypes.CDLL(None)
libc.on_exit(libc.abort, None)
with interruptible() as interruption:
    own = fork_each([Process("recorder", "recorder", [], records=True)], pathlib.Path(sys.argv[1]), interruption)
if isinstance(own, int):
    os._exit(own)
print("flushed")
"""


def test_a_forked_node_flushes_its_output_and_runs_no_exit_handler_of_its_parents_libraries(tmp_path):
    result = subprocess.run([sys.executable, "-c", FORKS, tmp_path], capture_output=True, text=True, timeout=90)
    assert (result.returncode, result.stdout) == (0, "flushed\n"), result.stderr
