"""What lies between a vehicle's model and its log: where the IMU sits, what is late, and what a command means."""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from flight_core import airframe
from flight_core.parameters import Values, fixed
from flight_core.vector import ZERO, Vec3
from quad_plant import effects
from quad_plant.analysis.fitting.series import DT, later, low_pass, slope
from quad_plant.analysis.fitting.track import Track

PARAMETERS = (
    fixed("imu_position", ZERO, "m", -10.0, 10.0, "The IMU's lever arm from the centre of mass"),
    fixed("accel_bias", ZERO, "m/s²", -10.0, 10.0, "The accelerometer's bias"),
    fixed("accel_delay", 0.0, "s", -0.1, 0.1, "How much later than the gyro the accelerometer is logged"),
    fixed("rotor_delay", 0.0, "s", -0.1, 0.1, "How much later than the gyro the rotor speeds are logged"),
    fixed("rotor_smoothing", 0.0, "s²", 0.0, 1e-3, "Half the variance of the rotor telemetry's averaging window"),
    fixed("command_delay", 0.0, "s", -0.1, 0.1, "Time from a logged command to its effect, on the gyro's clock"),
    fixed("command_curve", ZERO, "rad/s", -1e6, 1e6, "Rotor speed at throttle u, as c₀ + c₁ u + c₂ u²"),
    fixed("command_voltage", 0.0, "V", 0.0, 1e3, "Voltage at which command_curve holds; 0 ignores the voltage"),
)
OF_THE_VEHICLE = {each.name: each for each in (*airframe.PHYSICS, *effects.PARAMETERS)}
DECLARED = OF_THE_VEHICLE | {each.name: each for each in PARAMETERS}
_SHARPENED_HZ = 20.0


class Rig(NamedTuple):
    imu_position: Vec3
    accel_bias: Vec3
    accel_delay: float
    rotor_delay: float
    rotor_smoothing: float
    command_delay: float
    command_curve: Vec3
    command_voltage: float

    def without_curve(self) -> "Rig":
        """Return the rig for a log whose commands are rotor speeds."""
        return self._replace(command_curve=ZERO, command_voltage=0.0)

    def throttles(self, track: Track) -> np.ndarray:
        scaled = self.command_voltage and track.voltage.size
        return track.commands * (track.voltage / self.command_voltage) if scaled else track.commands

    def asked(self, track: Track) -> np.ndarray:
        return self.curved(later(self.throttles(track), -self.command_delay))

    def curved(self, u: np.ndarray) -> np.ndarray:
        """The speeds that these commands ask for. Without a curve, that is what they are."""
        return np.maximum(np.polyval(self.command_curve[::-1], u), 0.0) if any(self.command_curve) else u

    def speeds(self, track: Track, tau: float) -> np.ndarray:
        """Return the rotor speeds as measured, or else as the motors' lag makes them of the commands."""
        if track.rotor_speeds.size:
            logged = later(track.rotor_speeds, self.rotor_delay)
            return np.asarray(logged - self.rotor_smoothing * slope(slope(low_pass(logged, _SHARPENED_HZ))))
        asked, half = self.asked(track), 0.5 * DT / tau
        return np.asarray(lfilter([half, half], [1.0 + half, half - 1.0], asked - asked[0], axis=0) + asked[0])


def rig(values: Values) -> Rig:
    return Rig(*(values.get(each.name, each.default) for each in PARAMETERS))
