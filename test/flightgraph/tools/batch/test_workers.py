import subprocess
import sys

FORKING = """
import os, signal
from flightgraph.tools.batch.workers import workers

os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with workers(2, None) as run:
        print(list(run(abs, [(-1,)])))
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_while_the_workers_are_forked_is_not_lost():
    """Python drops an exception that is raised in a hook of `fork`, and `logging` has such hooks."""
    ended = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True, check=True)
    assert (ended.stdout, ended.stderr) == ("interrupted\n", "")
