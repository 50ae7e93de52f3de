import math
import re

import pytest
from helpers.flights import ROOT
from helpers.rules import Bench, x500
from hypothesis import given, settings
from hypothesis import strategies as st

from flight_core.errors import InputError
from flight_core.piloting import FLIGHT_STATES
from flight_core.radio import Link, Sticks
from flight_core.table import leaves
from flightgraph.tools.manual.behavior_reference import reference
from ng_behaviors.completion import completions
from ng_behaviors.configs import read_config
from ng_behaviors.language import Interpreter, typed_command
from ng_behaviors.rules import DEFAULTS, Table
from ng_behaviors.settings import Settings
from ng_behaviors.vocabulary import condition, shipped

LISTED = """\
      00  when.rc.landed.stick.left(left,top)     =>      ctrl.calibrate(gyro)
      01  when.rc.landed.stick.left(right,top)    =>      ctrl.calibrate(all)
      02  when.rc.stick.left(left,bottom)         =>      actor.motors(off)
      03  when.rc.landed.stick.left(right,bottom) =>      actor.motors(on)
      04  when.rc.landed.stick.left(right,center) =>      conf.store(0)
      05  when.rc.pot.binary(0,1)                 =>      rc.calibrate.bearing()
      06  when.rc.pot.binary(0,1)                 =>      rc.calibrate.throttle()
      07  while.rc.signal.lost(25)                =>      ctrl.descend(10)
      08  while.battery.low()                     =>      actor.play.melody(14)
      09  when.ctrl.entering.fs(flying)           =>      gps.track(on)
      10  when.ctrl.leaving.fs(flying)            =>      gps.track(off)
""".splitlines()
EXAMPLES = """\
• # behavior add while.battery.low() actor.play.melody(14)
# behavior add when.flying.rc.pot.binary(0,1) rc.calibrate.bearing()
# behavior add when.flying.rc.pot.binary(0,1) rc.calibrate.throttle()
# behavior add when.rc.pot.tristate(3,2) ctrl.set.hw.hal(quadX)
# behavior add when.rc.pot.tristate(3,1) ctrl.set.hw.hal(quad)
# behavior add when.rc.pot.tristate(3,0) ctrl.set.hw.hal(quadR)
# behavior add when.rc.pri.pot.binary(1,0) rc.trainer.mode(teacher)
# behavior add when.rc.pri.pot.binary(1,1) rc.trainer.mode(student)
behavior add when.rc.pri.pot.binary(2,0) nav.position.hold(off)
behavior add when.rc.pri.pot.binary(2,1) nav.store.and.position.hold(on)
behavior add when.rc.pri.pot.binary(5,0) ctrl.set.pt1.comp(off)
behavior add when.rc.pri.pot.binary(5,1) ctrl.set.pt1.comp(on)
behavior add when.rc.pot.changed(4) rcctrl.set.nick.corr(4)
behavior add when.rc.pot.changed(5) rcctrl.set.nick.corr(5)
behavior add when.rc.pot.binary(3,0) param.set(CTRL.use.compass,0)
behavior add when.landed.rc.stick.right.delay(center,bottom,0) param.add(I.z,-10)
behavior add when.landed.rc.stick.right.delay(center,top,0)    param.add(I.z,10)
behavior add when.rc.pot.changed(4) param.map.rc(P.z,4,0,1000)
""".splitlines()


class Console(Interpreter):
    def __init__(self, *lines):
        super().__init__(shipped(), Table(), Settings(x500().declared[""], x500().values[""]))
        self.replies = [self.say(line) for line in lines]

    def say(self, line):
        return self.run(typed_command(line))

    @property
    def rules(self):
        return {index: str(rule) for index, rule in self.table}


def test_ngs_listing_gives_the_default_rules():
    defaults = Console("behavior defaults").rules
    assert len(defaults) == 11
    assert Console(*LISTED).rules == defaults
    assert Console(*(f"behavior add {line[10:].replace('=>', '')}" for line in LISTED)).rules == defaults


def test_ngs_examples_are_accepted_as_typed():
    console = Console("behavior defaults", *EXAMPLES)
    assert [console.rules[11 + n].split(" => ") for n in range(18)] == [line.split()[-2:] for line in EXAMPLES]
    assert console.say("# list behaviors").count("29 behavior rules defined. 1 behavior slot free.") == 1
    assert console.say("# set RC.ch.pot3 8") == "Setting integer 'RC.ch.pot3' to '8'"


def test_both_spellings_delete_and_the_hole_is_filled_first():
    console = Console("behavior defaults", "behavior delete 4", "DELETE behaviour 07", f"add behavior {DEFAULTS[7]}")
    assert console.replies[1] == "Deleted behavior at index 4"
    assert sorted(console.rules) == [0, 1, 2, 3, 4, 5, 6, 8, 9, 10]
    assert console.rules[4].startswith("while.rc.signal.lost")


def test_a_listing_reads_back_as_a_file():
    console = Console("behavior defaults", *EXAMPLES, "behavior delete 3")
    config = read_config(console.say("show behaviors").splitlines(), shipped(), console.settings)
    assert config.table.slots == console.table.slots


@pytest.mark.parametrize("kind", ["conditions", "actions"])
def test_the_lists_are_complete_and_can_be_narrowed(kind):
    names = [line.split("(")[0].strip() for line in Console().say(f"list {kind}").splitlines()[2:]]
    assert names == sorted(getattr(shipped(), kind))
    assert len(Console().say(f"show {kind} var.").splitlines()) == 2 + sum("var." in name for name in names)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lst behaviors", "did you mean 'list'"),
        ("list condtions", "did you mean 'conditions'"),
        ("behavior add while.batery.low() gps.track(on)", "did you mean 'while.battery.low'"),
        ("behavior add while.battery.low() gps.trak(on)", "did you mean 'gps.track'"),
        ("behavior add while.battery.low() zzz()", "did you mean"),
        ("behavior add gps.track(on) while.battery.low()", "is an action"),
        ("behavior add while.battery.low() ctrl.set.hw.hal(quadZ)", "did you mean 'quad"),
        ("behavior add while.battery.low() param.set(P.zz,1)", "did you mean 'P.z'"),
        ("behavior add while.battery.low() param.set(mass,1)", "cannot change in flight"),
        ("behavior add while.battery.low() param.set(P.z,nan)", "must be a number"),
        ("behavior add while.battery.low() nav.set.target(181.0,0)", "lon must be degrees"),
        ("behavior add when.rc.pot.binary(8,1) gps.track(on)", "pot must be a whole number from 0 to 7"),
        ("behavior add when.rc.pot.binary(1) gps.track(on)", "takes 2 arguments, not 1"),
        ("behavior add when.rc.sticks.both(tl,cc) gps.track(on)", "two letters"),
        ("behavior add while.battery.low( gps.track(on)", "expected a condition and an action"),
        ("behavior add while.battery.low()", "expected a condition and an action"),
        ("while.battery.low() gps.track(on)", "try: behavior add"),
        ("behavior delete 14", "the nearest is at index 10"),
        ("behavior delete -1", "from 0 to 29"),
        ("behavior clear 3", "takes nothing more"),
        ("03 while.battery.low() => gps.track(on)", "index 3 holds"),
        ("set P.z 1001", "from 0 to 1000"),
        ("set P.z 0,5", "must be a number"),
        ("set P.z", "a name and a value"),
        ("set RC.ch.pot9 1", "did you mean"),
        ("do ctrl.hover()", "needs a flight"),
        ("set " + "x" * 1000, "the limit is 1,000"),
    ],
)
def test_a_bad_line_is_explained_and_changes_nothing(line, message):
    console = Console("behavior defaults")
    before = console.rules
    with pytest.raises(InputError, match=re.escape(message)):
        console.say(line)
    assert (console.rules, console.settings.unsent) == (before, {})


def test_a_full_table_is_refused():
    console = Console(*(f"behavior add when.time({n}) var.set(0,{n})" for n in range(30)))
    with pytest.raises(InputError, match="all 30 behavior slots are in use"):
        console.say(EXAMPLES[0])
    assert len(console.rules) == 30


@pytest.mark.parametrize(
    ("rules", "warning"),
    [
        (["when.rc.pot.gt(1,100) gps.track(on)"], "can never fire"),
        (["var.bit.op.or.false(1,4) gps.track(on)"], "can never fire"),
        (["var.bit.op.or.true(1,4) gps.track(on)"], "always true"),
        (["var.gt(1,0) gps.track(on)"], "no rule writes variable 1"),
        (["when.landed.rc.stick.left(left,top) ctrl.hover()"], "needs the motors"),
        (["when.ctrl.entering.fs(flying) ctrl.calibrate(gyro)"], "needs them off"),
        (["when.time(1) param.add(P.z,0.1)"], "changes nothing"),
        (["when.time(1) param.map.rc(P.z,1,0,2000)"], "stop at its range"),
        (["when.time(1) actor.motors(on)", "when.time(1) actor.motors(off)"], "00 and 01 fight"),
        (["when.rc.pot.binary(1,1) ctrl.hh(on)", "when.rc.pri.pot.binary(1,0) ctrl.hh(off)"], "00 and 01 fight"),
        (["while.battery.low() ctrl.set.hw.hal(quad)", "while.battery.low() param.set(HW.HAL,2)"], "both set HW.HAL"),
        (["when.rc.pot.binary(0,1) ctrl.hh(on)", "when.flying.rc.pot.binary(0,1) ctrl.hh(on)"], "runs twice"),
        ([DEFAULTS[3]], "no rule acts if its signal is lost"),
        (list(DEFAULTS), None),
        (["var.gt(1,0) gps.track(on)", "when.time(1) var.add(1,1)"], None),
        (["when.rc.pot.binary(1,1) ctrl.hh(on)", "when.rc.pri.pot.binary(1,1) ctrl.hh(off)"], None),
        (["when.rc.signal.lost(10) ctrl.hover()", "when.rc.signal.lost(100) ctrl.descend(10)"], None),
    ],
)
def test_warnings(rules, warning):
    found = Console(*(f"behavior add {rule}" for rule in rules)).warnings()
    assert [warning in each for each in found] == [True] if warning else found == []


def test_a_command_reports_the_warning_that_it_brings_about():
    assert "pot 0 can never move" in Console("behavior defaults").say("set RC.ch.pot0 0")


def test_in_a_file_a_prompt_is_a_comment_and_is_pointed_out():
    config = read_config(["# set up the radio", EXAMPLES[3], EXAMPLES[8] + "  # off"], shipped(), Console().settings)
    assert len(list(config.table)) == len(DEFAULTS) + 1
    assert config.notes == ["line 2 is a comment; remove its # to make it count"]


@pytest.mark.parametrize(
    ("before", "word", "offered"),
    [
        ("", "be", ["behavior "]),
        ("list ", "a", ["actions "]),
        ("behavior add ", "while.bat", ["while.battery.low() "]),
        ("behavior add when.rc.stick.left(", "", ["center,", "left,", "right,"]),
        ("behavior add when.rc.stick.left(left,", "t", ["top) "]),
        ("behavior add when.time(1) ", "gps", ["gps.track("]),
        ("behavior add when.time(1) param.set(", "p.", ["P.z,"]),
        ("set hw.hal ", "quadr", ["quadR"]),
        ("behavior add nothing(", "", []),
    ],
)
def test_completion(before, word, offered):
    assert completions(before, word, shipped(), x500().declared[""]) == offered


def test_a_users_condition_with_an_unknown_gate_is_refused():
    with pytest.raises(InputError, match="must be 'landed' or 'flying', not 'air'"):
        condition("when.mine", means="it is so", gate="air")


def test_a_users_action_cannot_change_a_fixed_parameter():
    settings = Console().settings
    with pytest.raises(InputError, match="mass cannot change in flight"):
        settings.put("mass", 1.0)
    assert settings.send() == {}


def test_the_reference_page_is_current():
    assert (ROOT / "docs/behavior-reference.md").read_text(encoding="utf-8") == reference(), "run `make docs`"


ENTRIES = {**shipped().conditions, **shipped().actions}
PIECES = [
    *ENTRIES,
    "behavior add ",
    "behavior delete ",
    "set ",
    "do ",
    "list ",
    "help ",
    "P.z",
    "inertia",
    "1e999",
    "=>",
]
TEXTS = st.lists(st.one_of(st.sampled_from(PIECES), st.sampled_from("(),# -.0179"), st.text(max_size=6)), max_size=10)


def calls(entries):
    """Mostly well formed, with arguments at and beyond their limits."""

    def spelled(argument):
        if argument.name == "name":
            return st.sampled_from(sorted(name for name, each in x500().declared[""].items() if each.live))
        numbers = ["0", "1", "2", "3", "5", *re.findall(r"-?\d[\d.e+]*", argument.allowed)]
        return st.sampled_from(list(argument.words) or numbers)

    def call(entry):
        return st.tuples(*map(spelled, entry.arguments)).map(lambda texts: f"{entry.name}({','.join(texts)})")

    return st.one_of([call(entry) for entry in entries.values()])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.one_of(st.text(), TEXTS.map("".join), TEXTS.map(lambda parts: "behavior add " + "".join(parts))))
def test_any_text_gets_a_reply_or_an_error_that_changes_nothing(line):
    bench = Bench(DEFAULTS[0])
    before = bench.engine.table.slots
    if bench.say(line).level:
        assert (bench.engine.table.slots, bench.history[-1].requests) == (before, ())
    completions(line, "", shipped(), x500().declared[""])


MOMENTS = st.fixed_dictionaries(
    {"ticks": st.integers(1, 25), "fs": st.sampled_from(FLIGHT_STATES), "radio": st.sampled_from([True, True, False])},
    optional={
        "at": st.tuples(*[st.one_of(st.floats(-50, 50), st.just(math.nan))] * 3),
        "link": st.sampled_from([Link(0.0), Link(1.0)]),
        **dict.fromkeys(Sticks._fields[:8], st.one_of(st.sampled_from([-1, 0, 1]), st.floats(-1, 1))),
    },
)


RULES = st.tuples(st.one_of(st.just("var.lt(15,99)"), calls(shipped().conditions)), calls(shipped().actions))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data(), st.lists(MOMENTS, min_size=3, max_size=10))
def test_any_rules_under_any_sticks_give_outputs_in_range(data, moments):
    bench = Bench(*DEFAULTS)
    for when, then in data.draw(st.lists(RULES, min_size=5, max_size=19)):
        bench.say(f"behavior add {when} {then}")
    for moment in moments:
        out = bench.run(**moment)
        assert all(abs(angle) <= math.pi / 2 for angle in out.servos)
        assert all(0 <= duty <= 127 for duty in out.lights)
        assert all(abs(value) <= 2**31 for value in out.variables)
        assert not any(abs(value) > 2 for value in leaves(out.override))
    assert all(each.check(bench.values[name]) == bench.values[name] for name, each in x500().declared[""].items())
