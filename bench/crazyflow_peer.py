"""Times Crazyflow at its best. Runs in the peer's own environment; prints vehicle-steps a second.

Usage: crazyflow_peer.py physics|closed_loop WORLDS euler|rk4
"""

import os
import sys
import time

# Lets XLA compile the whole loop as one function, which makes a single vehicle five times faster.
os.environ["XLA_FLAGS"] = "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"

import jax

work, worlds, integrator = sys.argv[1], int(sys.argv[2]), sys.argv[3]
jax.config.update("jax_enable_x64", integrator == "rk4")

import numpy as np  # noqa: E402
from crazyflow import Control, Dynamics, Sim  # noqa: E402
from crazyflow.sim.integration import Integrator  # noqa: E402

sim = Sim(
    n_worlds=worlds,
    dynamics=Dynamics.first_principles,
    control=Control.rotor_vel if work == "physics" else Control.state,
    integrator=Integrator(integrator),
    freq=500,
    fused_mjx_model=True,
)
if work == "physics":
    sim.rotor_vel_control(np.full((worlds, 1, 4), 16_000.0))
else:
    command = np.array(sim.data.controls.state.staged_cmd)
    command[..., :3] = 1.0
    sim.state_control(command)

step, steps = sim.build_step_fn(), 500 if worlds > 1 else 50_000
final = jax.block_until_ready(step(sim.data, steps))
assert np.isfinite(final.states.pos).all()
assert final.states.pos.dtype == (np.float64 if integrator == "rk4" else np.float32)
times = []
for _ in range(7):
    started = time.perf_counter()
    jax.block_until_ready(step(sim.data, steps))
    times.append(time.perf_counter() - started)
print(worlds * steps / min(times))
