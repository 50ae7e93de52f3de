import subprocess
import sys

FAILS_BETWEEN_CHORES = """
from flight_core.errors import BrokenRunError
from flightgraph.base.interruption import interruptible
from flightgraph.engines.ros.host import Host

done = []

def alarm():
    if done:
        raise BrokenRunError(f"after {len(done)} of the chores")
    return 0.0

with interruptible() as interruption:
    host = Host([], interruption)
    host.create_node("host_test")
    host.alarm = alarm
    for _ in range(3):
        host.every(1.0, lambda: done.append(1))
    try:
        host.spin()
    except BrokenRunError as error:
        print(error)
    host.close()
"""


def test_a_due_tick_is_flown_between_chores_and_its_failure_has_no_traceback():
    done = subprocess.run([sys.executable, "-c", FAILS_BETWEEN_CHORES], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, "after 1 of the chores", "")
