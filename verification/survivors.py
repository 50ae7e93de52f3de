"""Mutants that no test should kill, and why."""

_TIE = "It differs only where both arms are equal, so at most in the sign of a zero, of which nothing is promised"
_SUM = "The sum is only tested for being finite. A NaN or an infinity spoils it with either sign"

EXPLAINED = {
    "scalar.clip: x < low → x <= low": _TIE,
    "scalar.clip: x > high → x >= high": _TIE,
    "scalar.minimum: b < a → b <= a": _TIE,
    "scalar.maximum: b > a → b >= a": _TIE,
    "detailed.motor_rate: short_by < 0.0 → short_by <= 0.0": "It differs only at 0, which either rate leaves at 0",
    "invariants.violation: q_squared + sum_n(x.rotor_speeds) + x.energy → "
    "q_squared + sum_n(x.rotor_speeds) - x.energy": _SUM,
    "invariants.violation: q_squared + sum_n(x.rotor_speeds) → q_squared - sum_n(x.rotor_speeds)": _SUM,
    "vector.all_finite: a.x + a.y + a.z → a.x + a.y - a.z": _SUM,
    "vector.all_finite: a.x + a.y → a.x - a.y": _SUM,
}
