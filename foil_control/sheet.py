"""A boat's physical constants and rates: the keys of its vehicle file. Places are from the IMU, at the centre of mass.

The defaults are the solar boat's. Its vehicle file says which of them are estimates.
"""

from flight_core.airframe import GRAVITY
from flight_core.parameters import fixed
from flight_core.vector import Vec3

LOOP = "position_hz"

CONSTANTS = (
    fixed("mass", 200.0, "kg", 10.0, 1e4, "Mass of the boat with its pilot"),
    fixed("inertia", Vec3(25.0, 520.0, 530.0), "kg m²", 0.5, 1e6, "Principal moments of inertia about body x, y and z"),
    fixed("length", 7.9, "m", 1.0, 30.0, "Length of the hull"),
    fixed("beam", 1.1, "m", 0.2, 10.0, "Width of the hull"),
    fixed("keel_depth", 0.194, "m", 0.01, 5.0, "Depth of the keel below the IMU"),
    fixed("waterplane_area", 5.0, "m²", 0.1, 200.0, "Waterplane area of the hull at a draught of hull_flare"),
    fixed("hull_flare", 0.08, "m", 0.01, 2.0, "Draught at which the hull reaches waterplane_area"),
    fixed("hull_drag", 0.015, "m²", 0.0, 10.0, "Drag area of the hull at a draught of hull_flare"),
    fixed("front_arm", 1.15, "m", 0.05, 20.0, "Distance of the front foils ahead of the IMU"),
    fixed("rear_arm", 3.44, "m", 0.05, 20.0, "Distance of the rear foil behind the IMU"),
    fixed("front_offset", 0.5, "m", 0.05, 5.0, "Distance of each front foil from the centre line"),
    fixed("foil_depth", 0.66, "m", 0.1, 5.0, "Depth of the foils below the IMU"),
    fixed("front_area", 0.032, "m²", 1e-3, 5.0, "Area of one front foil"),
    fixed("rear_area", 0.024, "m²", 1e-3, 5.0, "Area of the rear foil"),
    fixed("chord", 0.064, "m", 0.01, 1.0, "Chord of each foil"),
    fixed("front_lift_slope", 4.7, "1/rad", 0.5, 7.0, "Lift coefficient of a front foil per angle of attack"),
    fixed("rear_lift_slope", 4.4, "1/rad", 0.5, 7.0, "Lift coefficient of the rear foil per angle of attack"),
    fixed("zero_lift_angle", -4.0, "deg", -15.0, 15.0, "Incidence at which a foil gives no lift"),
    fixed("stall_angle", 16.0, "deg", 5.0, 40.0, "Angle from zero lift at which a foil stalls"),
    fixed("foil_drag", 0.012, "", 0.0, 0.5, "Drag coefficient of foils and struts without lift"),
    fixed("ventilation_depth", 0.10, "m", 0.0, 1.0, "Least depth at which a foil draws no air"),
    fixed("strut_chord", 0.1, "m", 0.01, 1.0, "Chord of each strut; the rear one is the rudder"),
    fixed("rudder_travel", 10.0, "deg", 0.0, 30.0, "Rudder angle at full steering"),
    fixed("max_thrust", 900.0, "N", 1.0, 1e5, "Full thrust of the propeller"),
    fixed("servo_time_constant", 0.05, "s", 0.005, 1.0, "First-order lag of the foil actuators"),
    fixed("front_servo_rate", 120.0, "deg/s", 1.0, 2000.0, "Fastest turn of a front foil"),
    fixed("rear_servo_rate", 33.0, "deg/s", 1.0, 2000.0, "Fastest turn of the rear foil"),
    fixed("front_angles", Vec3(-7.5, 1.0, 9.5), "deg", -45.0, 45.0, "Front foils' least, neutral and most incidence"),
    fixed("rear_angles", Vec3(-3.0, 3.0, 9.0), "deg", -45.0, 45.0, "Rear foil's least, neutral and most incidence"),
    fixed("left_pulses", Vec3(1435.0, 1582.0, 1730.0), "µs", 500.0, 2500.0, "Left servo's pulses for front_angles"),
    fixed("right_pulses", Vec3(1540.0, 1420.0, 1300.0), "µs", 500.0, 2500.0, "Right servo's pulses for front_angles"),
    fixed("rear_pulses", Vec3(2000.0, 1500.0, 1000.0), "µs", 500.0, 2500.0, "Rear servo's pulses for rear_angles"),
    fixed("sonar_place", Vec3(3.8, 0.23, 0.175), "m", -20.0, 20.0, "Left sonar from the IMU: forward, left and up"),
    fixed("water_density", 1000.0, "kg/m³", 500.0, 1500.0, "Density of the water; fresh water is 1000"),
    GRAVITY,
)

RATES = (
    fixed("tick_hz", 600, "Hz", 50, 48_000, "Rate of the scenario's tick; every other rate divides it"),
    fixed("physics_hz", 100, "Hz", 50, 16_000, "Rate of the plant's midpoint steps"),
    fixed(LOOP, 50, "Hz", 25, 200, "Rate of the control loop, the plant's samples and the gateway"),
    fixed("sonar_hz", 8, "Hz", 1, 25, "Rate at which the height sensors ping"),
)
