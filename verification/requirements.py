"""What each grade asks of the plant, and the evidence for it. A requirement without any is not met."""

from typing import Any, NamedTuple

from verification.evidence import Measure, Tests

GRADES = ("C", "B", "A", "A+")
LEAST_LINES, LEAST_BRANCHES, LEAST_MUTATION_SCORE, LEAST_FUZZED = 0.95, 0.90, 0.80, 100


class Requirement(NamedTuple):
    id: str
    grade: str
    """The lowest that needs it."""
    claim: str
    evidence: tuple[Tests | Measure, ...] = ()
    caveat: str = ""
    """Where the evidence shows less than the claim says, or differs from the check that a C++ library would run."""


def _coverage(report: Any) -> tuple[bool, str]:
    total = report["totals"]
    lines = total["covered_lines"] / total["num_statements"]
    branches = total["covered_branches"] / total["num_branches"]
    text = f"{lines:.1%} of {total['num_statements']} lines, {branches:.1%} of {total['num_branches']} branches"
    return lines >= LEAST_LINES and branches >= LEAST_BRANCHES, text


def _mutation(report: Any) -> tuple[bool, str]:
    text = (
        f"{report['score']:.1%} of {report['mutants']} mutants killed; "
        f"{len(report['survivors'])} survive, {len(report['unexplained'])} of them unexplained"
    )
    return report["score"] >= LEAST_MUTATION_SCORE and not report["unexplained"], text


def _fuzzed(report: Any) -> tuple[bool, str]:
    poor = [name for name, each in report.items() if not each["clean"] or each["inputs"] < LEAST_FUZZED]
    text = f"{len(report)} targets, {sum(each['inputs'] for each in report.values()):,} inputs"
    return not poor, f"{text}; {'a finding or too few inputs in ' + ', '.join(poor) if poor else 'no findings'}"


def _in_datasheets(*studies: str) -> Measure:
    def read(sheets: Any) -> tuple[bool, str]:
        good = all(sheet.get("passed") and all(sheet.get(study) for study in studies) for sheet in sheets.values())
        return good, f"{', '.join(studies)} in the datasheets of {', '.join(sheets)}"

    return Measure("datasheet", read)


def _spread(sheets: Any) -> tuple[bool, str]:
    drawn = [name for name, sheet in sheets.items() if sheet.get("uncertainty")]
    return bool(drawn), f"uncertainty in the datasheet of {', '.join(drawn) or 'no vehicle'}"


def _environment(stage: str) -> tuple[Tests | Measure, ...]:
    versions = Measure(stage, lambda found: (True, ", ".join(f"{name} {each}" for name, each in found.items())))
    return versions, *(each._replace(stage=stage) for each in _PORTABLE)


_MODEL, _CONTRACT = "quad_plant/test_model.py", "verification/test_contract.py"
_ORDER, _STRUCTURE = "verification/test_order.py", "verification/test_structure.py"
_SCALARS, _PROPERTIES = "verification/test_scalars.py", "verification/test_properties.py"
_SHEET, _LOOP = "verification/test_datasheet.py", "verification/test_closed_loop.py"
_PORTABLE = (
    Tests("quad_plant/*"),
    Tests("verification/test_jacobians.py"),
    Tests("flightgraph/engines/ros/test_lockstep.py", "each_shipped_scenario*flip"),
    Tests("flightgraph/engines/ros/test_lockstep.py", "each_shipped_scenario*wind_gust"),
    Tests("flightgraph/engines/compiled/test_same_bits.py", "each_shipped_scenario*flip"),
)
"""What runs in every environment: the plant, and flights as nodes and compiled."""
_REAL, _SIMULATED = (f"flightgraph/tools/identification/test_{name}.py" for name in ("real_flights", "simulated"))

REQUIREMENTS = (
    Requirement("S1", "C", "The equations and invariants are written down", (Tests(_CONTRACT, "*has_the_equations"),)),
    Requirement("S2", "B", "So are the envelope and what is not modelled", (Tests(_CONTRACT, "*gives_the_envelope"),)),
    Requirement(
        "S3",
        "C",
        "Parameters have units, and a validator",
        (Tests(_CONTRACT, "*every_constant"), Tests("quad_plant/test_invariants.py", "the_declared_ranges")),
    ),
    Requirement(
        "S4",
        "B",
        "The invariants hold in five scalar types, with I2 at 8 ε",
        (Tests(_SCALARS, "a_spinning"), Tests(_SCALARS, "i2_still"), Tests(_SCALARS, "a_spinning", "long")),
        "Duck-typed kernels on NumPy, ml_dtypes and SoftPosit scalars, for template instantiations",
    ),
    Requirement(
        "S5",
        "C",
        "A step has a fixed count of operations",
        (Tests(_SCALARS, "the_operation_count"), Tests(_SCALARS, "the_operation_count", "long")),
        "The count is of the arithmetic in the step's trace. It bounds no time or memory",
    ),
    Requirement("T1", "C", "Unit tests pass, and each violation is named", (Tests("quad_plant/*"),)),
    Requirement(
        "T2",
        "C",
        "It works on several Pythons, ROS releases and library versions",
        (*_environment("oldest"), *_environment("jazzy")),
        "Python versions, ROS wheels and library versions, for GCC, Clang and MSVC in debug and release",
    ),
    Requirement(
        "T3",
        "B",
        "It runs clean under run-time checks",
        (Tests("verification/test_strict.py", stage="strict"), *(each._replace(stage="strict") for each in _PORTABLE)),
        "Every block as plain Python, in development mode with warnings as errors, for ASan and UBSan. "
        "No run-time check sees native code: the kernels' own, or the loop that calls them and copies samples",
    ),
    Requirement(
        "T4",
        "B",
        "Seven properties hold in 10⁴ and in 10⁶ generated cases",
        (Tests(_PROPERTIES), Tests(_PROPERTIES, "all_seven", "long")),
        "Hypothesis, for RapidCheck",
    ),
    Requirement(
        "T5",
        "A",
        "Fuzzing finds nothing in the step, the validators or a parser",
        (Measure("fuzz", _fuzzed), Tests("verification/test_corpus.py")),
        "atheris, which is libFuzzer guided by Python bytecode, without sanitizers",
    ),
    Requirement(
        "T6",
        "A",
        f"Tests cover {LEAST_LINES:.0%} of quad_plant's lines and {LEAST_BRANCHES:.0%} of its branches",
        (Measure("coverage", _coverage),),
        "coverage.py, for llvm-cov. It cannot see the two arms of a `where`; mutation does",
    ),
    Requirement(
        "T7",
        "A+",
        f"Tests kill {LEAST_MUTATION_SCORE:.0%} of the model's mutants, and each survivor is explained",
        (Measure("mutation", _mutation),),
        "Our own mutator of Python syntax trees, for Mull",
    ),
    Requirement(
        "V1",
        "B",
        "Each term matches a closed form",
        (
            *(Tests(_MODEL, name) for name in ("climb_against", "climb_and", "differential", "energy", "a_sagging")),
            *(Tests(_MODEL, name) for name in ("free_fall", "a_free_tumble", "rotors_lag", "drag_acts")),
            Tests("quad_plant/test_effects.py"),
        ),
        "This covers the optional terms too. S4, S5, T4 and V2 to V7 are of the base model alone",
    ),
    Requirement(
        "V2",
        "B",
        "Each group of the state converges at order 4",
        (Tests(_ORDER, "every_group"), Tests(_ORDER, "in_float32")),
    ),
    Requirement(
        "V3",
        "B",
        "Energy and momentum are conserved, drag dissipates, and the attitude stays unit",
        (
            *(Tests(_STRUCTURE, name) for name in ("a_torque_free", "free_fall", "drag")),
            Tests(_STRUCTURE, "the_attitude", "long"),
        ),
    ),
    Requirement("V4", "B", "Five symmetries hold to 512 ε", (Tests(_STRUCTURE, "the_symmetry"),)),
    Requirement("V5", "A", "The Jacobians agree three ways", (Tests("verification/test_jacobians.py"),)),
    Requirement(
        "V6",
        "A",
        "RotorPy and PX4 SIH's equations agree to 10⁻⁶ m and rad over 2 s",
        (Tests("verification/test_other_simulators.py"),),
        "SIH's equations are integrated by SciPy on a flat Earth; PX4's own C++ is not run",
    ),
    Requirement(
        "V7",
        "B",
        "The stability limit is measured at 2.785 τ",
        tuple(Tests(_ORDER, name) for name in ("the_driver", "rotor_errors", "a_step_of_one")),
    ),
    Requirement(
        "V8",
        "A",
        "A hexarotor, canted rotors and a payload pass closed forms; the hexarotor also order, symmetry, properties "
        "and RotorPy",
        (Tests("verification/test_hexarotor.py"),),
    ),
    Requirement("P1", "C", "The step is benchmarked", (_in_datasheets("step_cost"),)),
    Requirement(
        "C1",
        "A",
        "The datasheet is generated and stamped",
        (_in_datasheets("stamp", "parameters"), Tests(_SHEET, "it_is_stamped")),
    ),
    Requirement(
        "C2",
        "A",
        "It has the step and frequency responses, the linearisation and the operating map",
        (
            _in_datasheets("motor_step", "frequency_response", "linearisation", "operating_map"),
            Tests(_SHEET, "the_responses"),
        ),
    ),
    Requirement(
        "C3",
        "A",
        "It has the error against the step and the scalar type",
        (_in_datasheets("convergence", "stability", "numeric_types"), Tests(_SHEET, "the_accuracy")),
    ),
    Requirement(
        "C4",
        "A",
        "It has the cost of a step",
        (_in_datasheets("step_cost"), Tests(_SHEET, "the_cost")),
        "CPython for each type and llvmlite's LLVM for float64, for three compilers and -fstack-usage",
    ),
    Requirement(
        "C5a",
        "A+",
        "It has the sensitivity to each parameter",
        (_in_datasheets("sensitivity"), Tests(_SHEET, "the_sensitivity")),
    ),
    Requirement(
        "C5b",
        "A+",
        "It has the spread of flights under the identified parameters' covariance",
        (Measure("datasheet", _spread), Tests(_SIMULATED, "the_covariance")),
    ),
    Requirement(
        "D1",
        "A",
        "Scenarios run to MCAP and CSV traces, and three checks to playable reports",
        (
            Tests("flightgraph/engines/ros/test_lockstep.py", "the_bag_holds"),
            Tests("flightgraph/tools/replay/test_export.py"),
            Tests(_SHEET, "the_demos"),
        ),
    ),
    Requirement(
        "D2",
        "A",
        "A violation leaves a step that replays bit for bit",
        (Tests("flightgraph/tools/replay/test_repro.py"),),
    ),
    Requirement(
        "D3",
        "A",
        "A diff names the first field that differs",
        tuple(
            Tests("flightgraph/tools/replay/test_regression.py", name)
            for name in ("every_differing", "diff_tells", "tolerances")
        ),
    ),
    Requirement(
        "L1",
        "A+",
        "Flight data is fetched with its provenance",
        (Tests(_REAL, "the_checksums"),),
        "The checksums are held against local copies of 17 of the 33 files; no test downloads anything",
    ),
    Requirement(
        "L2",
        "A+",
        "Parameters are identified, and judged on other flights",
        (
            Tests(_SIMULATED, "a_noisy_bag"),
            Tests(_REAL, "cinerat_agrees"),
            Tests(_REAL, "force_and"),
            Tests(_REAL, "the_shipped_file", "long"),
        ),
    ),
    Requirement(
        "L3",
        "A+",
        "Residuals and prediction errors are measured on real flights",
        (
            Tests("quad_plant/analysis/fitting/test_replay.py"),
            Tests(_REAL, "force_and"),
            Tests(_REAL, "rotation_beats"),
        ),
    ),
    Requirement(
        "L4",
        "A+",
        "The envelope is measured",
        (Tests(_REAL, "the_envelope"),),
        "As measured it holds 4 % of one vehicle's flight, and none of the other two's",
    ),
    Requirement(
        "L5",
        "A+",
        "Acceptance criteria that were fixed beforehand are met",
        (),
        "Force and position meet theirs. Angular acceleration and attitude do not, on any of the three vehicles",
    ),
    Requirement(
        "BB-I1",
        "A",
        "A seeded lockstep loop has sensors, actuators, wind and scheduler jitter",
        (
            *(Tests(f"quad_plant/test_{name}.py") for name in ("esc", "wind", "state_source", "scheduler")),
            Tests("flight_core/test_imu.py"),
            Tests(_LOOP, "jitter"),
        ),
    ),
    Requirement(
        "BB-I2",
        "A",
        "The plant meets its criteria in ten kinds of closed-loop flight",
        (
            Tests(_LOOP, "the_manoeuvre"),
            Tests(_LOOP, "it_does_so", "long"),
            Tests("flightgraph/features/manoeuvres/test_metrics.py"),
        ),
    ),
    Requirement(
        "BB-I3",
        "A+",
        "Closed-loop metrics match a real vehicle's",
        (),
        "`flightgraph compare` measures them, but no flights of RP-1 exist",
    ),
    Requirement(
        "BB-I4",
        "A",
        "A 2 kHz loop runs in lockstep or by the wall clock, and reports its timing",
        (Tests(_LOOP, "a_paced"),),
        "A Python loop on a desktop kernel. Jitter and overruns are reported; no deadline is promised",
    ),
    Requirement(
        "BB-I5",
        "A+",
        "The model runs on a flight controller's processor",
        (),
        "`make cortex-m` runs the exported C on emulated cores only",
    ),
    Requirement(
        "BB-I6",
        "A+",
        "A bridge lets another flight stack fly the plant",
        (Tests("flightgraph/features/px4/test_protocol.py"),),
        "A scripted client speaks the protocol; no test runs PX4. docs/px4.md has the flights of a real one",
    ),
    Requirement("R1", "A", "Releases have a semantic version and a changelog", (Tests(_CONTRACT, "one_semantic"),)),
    Requirement(
        "R2", "A+", "One command builds the evidence, and grades by it", (Tests("verification/test_ledger.py"),)
    ),
    Requirement("R3", "A+", "Consumers have a contract test to copy", (Tests(_CONTRACT, "a_copy"),)),
    Requirement("R4", "B", "Eight golden traces hold", (Tests("flightgraph/tools/replay/test_golden.py"),)),
)

SCORECARD = {
    "Verification": (("T1",), ("V1", "V2", "V3", "V4", "V7"), ("V5", "V6", "T4", "T5", "T6"), ("T7", "BB-I5")),
    "Validation": (("BB-I2",), ("L1", "L3"), ("L2", "L4", "L5"), ("BB-I3",)),
    "Input pedigree": (("S3",), ("L1",), ("L2",), ("BB-I3",)),
    "Results uncertainty": (("C3",), ("C5b",), ("L3", "L4"), ("BB-I3",)),
    "Results robustness": (("S2",), ("C5a",), ("C5b",), ("L4",)),
    "Use history": (),
    "Management": (("R1",), ("R4", "D2", "D3"), ("R2", "R3")),
    "People's qualifications": (),
}
"""NASA-STD-7009's credibility factors. The steps are our own: a factor scores one for each that is met, in order."""
LEAST_FOR_THE_TOP = dict.fromkeys(list(SCORECARD)[:4], 3)
