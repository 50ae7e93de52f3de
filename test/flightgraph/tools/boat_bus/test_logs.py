"""`foil replay`, `foil report` and `foil check`."""

import os
import struct

import can
import numpy as np
import pytest

from flightgraph.cli import main
from flightgraph.features.boat import autopilot_table
from flightgraph.features.boat.height_comparison import Estimates, compare
from flightgraph.features.catalog import load_graph
from flightgraph.tools.boat_bus.logs import Log

START = 1_700_000_000.0


def line(time, identifier, data):
    return f"({START + time:.6f}) can0 {identifier}#{data.hex()}\n"


def heights(seconds, millimetres, start=0.0):
    data = struct.pack("<BH", 2, millimetres)
    return [line(start + tick / 8, side, data) for tick in range(round(8 * seconds)) for side in ("011", "012")]


@pytest.fixture
def replay(tmp_path, capsys):
    def run(lines, *options, name="in.log", out="out.log"):
        if lines is not None:
            (tmp_path / name).write_text("".join(sorted(lines)), newline="")
        status = main(["foil", "replay", str(tmp_path / name), "--out", str(tmp_path / out), *options])
        said = capsys.readouterr()
        frames = list(can.LogReader(tmp_path / out)) if status == 0 else None
        assert (tmp_path / out).exists() == (status == 0)
        return frames, said.out + said.err

    return run


def rear(frames):
    return np.array(
        [(each.timestamp - START, int.from_bytes(each.data, "big")) for each in frames if each.arbitration_id == 0x010]
    ).T


def states(frames):
    return [struct.unpack("<HHHBB", each.data) for each in frames if each.arbitration_id == 0x251]


def test_a_log_of_heights_alone_is_taken_as_level_and_enabled(replay):
    frames, said = replay(heights(3, 675))
    assert "taken as level and enabled" in said
    assert {each.arbitration_id for each in frames} == {0x010, 0x250, 0x251}
    assert rear(frames)[0] == pytest.approx(np.arange(144) / 50, abs=1e-5)
    assert states(frames)[-1] == (500, 500, 0xFDF, 5, 4)


def test_the_rear_foil_is_an_elevator_that_raises_the_bow_of_a_boat_that_is_too_low(replay):
    low, right, high = (rear(replay(heights(6, mm), out=f"{mm}.log")[0])[1][10:] for mm in (420, 475, 560))
    assert (low > 1500).all() and (right == 1500).all() and (high < 1500).all()
    assert low[-1] > low[50] > 1510 and high[-1] < high[50] < 1490


def test_neutral_follows_the_last_height_within_600_ms_and_keeps_being_sent(replay):
    frames, said = replay([*heights(2.125, 600), line(5.0, "100", b"\0"), line(4.0, "00000011", b"\2\0\2")])
    time, pulse = rear(frames)
    assert (pulse[time >= 2.6] == 1500).all() and (pulse[(time > 1) & (time < 2.4)] != 1500).all()
    assert time[-1] == pytest.approx(5.0) and states(frames)[-1][:2] + states(frames)[-1][3:] == (0xFFFF, 0xFFFF, 0, 1)
    assert "1 extended, 1 foreign" in said


def test_the_logs_attitude_and_enable_are_used(replay):
    lines = heights(2, 808)
    for tick in range(20):
        lines += [line(tick / 10, "250", struct.pack("<hhH", 0, 200, 0)), line(tick / 10, "251", bytes(8))]
    passive, _ = replay(lines)
    assert states(passive)[-1][0] == 500 and (rear(passive)[1] == 1500).all()
    assert states(replay(lines, "--enable", out="enabled.log")[0])[-1][3] == 5


@pytest.mark.parametrize("ending", [".asc", ".blf", ".csv", ".trc", ".db", ".log.gz"])
def test_other_formats_give_the_same_frames(replay, tmp_path, ending):
    expected, _ = replay(heights(1, 500))
    with can.Logger(tmp_path / f"in{ending}") as writer:
        for frame in can.LogReader(tmp_path / "in.log"):
            frame.channel = 0
            writer(frame)
    frames, _ = replay(None, name=f"in{ending}", out=f"out{ending}")
    assert [(each.arbitration_id, each.data) for each in frames] == [(e.arbitration_id, e.data) for e in expected]


def test_plain_python_gives_the_same_frames(replay, monkeypatch):
    lines = [*heights(2, 420), *heights(2, 560, start=3.0)]
    lines += [line(tick / 10, "250", struct.pack("<hhH", 7 * tick, 50 - 3 * tick, 0)) for tick in range(45)]
    expected, _ = replay(lines, "--set", "FOIL_HGT_P=9")
    monkeypatch.setenv("FLIGHTGRAPH_PYTHON", "1")
    frames, _ = replay(lines, "--set", "FOIL_HGT_P=9", out="python.log")
    assert list(map(str, frames)) == list(map(str, expected))


def test_a_bom_crlf_and_a_cut_last_line_change_nothing(replay, tmp_path):
    expected, _ = replay(heights(1, 500))
    (tmp_path / "saved.log").write_bytes(
        ("\ufeff" + "".join(heights(1, 500)) + "(17000").replace("\n", "\r\n").encode()
    )
    frames, said = replay(None, name="saved.log", out="again.log")
    assert list(map(str, frames)) == list(map(str, expected)) and "cut short" in said


def test_a_blf_that_is_cut_short_says_so(replay, tmp_path):
    with can.BLFWriter(tmp_path / "in.blf", compression_level=0) as writer:
        for tick in range(20):
            writer(can.Message(START + tick / 8, 0x011, is_extended_id=False, data=b"\2\0\2"))
    assert "cut short" not in replay(None, name="in.blf", out="whole.log")[1]
    os.truncate(tmp_path / "in.blf", (tmp_path / "in.blf").stat().st_size - 100)
    assert "its last 100 bytes are missing" in replay(None, name="in.blf")[1]


def test_a_csv_that_is_cut_within_quotes_loses_only_that_line(replay):
    _, said = replay(['"5.1","0x11","0","0","0","3","AtsB"\n', '"5.2","0x1'], name="in.csv")
    assert "1 HeightLeft" in said and "cut short" in said


@pytest.mark.parametrize(
    ("name", "title", "row"),
    [
        ("in.log", "Lake run (2)\n\n", "({:.6f}) can0 011#02DB01\n# a remark\n"),
        ("in.csv", "", "{},0x11,0,0,0,3,AtsB\n"),
        ("in.csv", "2 May\ntimestamp;arbitration_id;extended;remote;error;dlc;data\n", '{};"0x11";0;0;0;3;AtsB\n;;\n'),
        ("in.csv", "Data,Note,DLC,Error,Remote,Extended,Arbitration ID,Timestamp,\n", 'AtsB,"a, b",3.0,0,0,0,11,{},\n'),
        ("in.csv", "All, by arbitration id\ntime,arbitration_id,ext,rtr,error,dlc,data\n", "{},0x11,0,0,0,3,AtsB\n"),
        ("in.csv", "", "5,{2};0x11;0;0;0;3;AtsB\n"),
        ("in.trc", "\nLake run\n;$FILEVERSION=1.1\n\n;\n", " 1) {1:.1f} Rx 0011 3 02 DB 01\n"),
        ("in.log", "$ candump -ta can0\n", " ({:.6f})  can0  011   [3]  02 DB 01\n"),
        ("in.txt", "", " (00{:.6f})  can0  RX - -       011   [3]  02 DB 01      '...'\n"),
        ("in.log", "", " (1970-01-01 00:00:0{:.6f})  \x1b[1m\x1b[34mcan0\x1b[0m  011   [3]  02 DB 01\n"),
        ("in.log", "", " ({:.6f})  can0  011   [3]  00000010 11011011 00000001\n"),
        ("in.log", "", " ({:.6f})  can0  011   [3]  01`DB`02\n"),
        ("in.asc", "", " {:.6f} 1 11 Rx d 3 02 DB 01\n"),
        ("in.asc", "", " 5,{2} 1\u202f11 Rx d 3 02 DB 01\n"),
        ("in.asc", "", " {:.6f} 1\xa011 Rx d 3 02 DB 01\n"),
        ("in.asc", "Lake run\n\nbase dec  timestamps absolute\n", " {:.6f} 1 17 Rx d 3 2 219 1\n\n"),
    ],
)
def test_a_log_as_people_save_it_loses_no_frame(replay, tmp_path, name, title, row):
    rows = (row.format(5 + ms / 1000, 5000 + ms, ms) for ms in (0, 125, 250))
    (tmp_path / name).write_text(title + "".join(rows) + "\n\n")
    frames, said = replay(None, name=name)
    assert "3 HeightLeft; ignored: none" in said and "cut short" not in said
    assert (frames[0].timestamp, states(frames)[0][0]) == (5.0, 300)


@pytest.mark.parametrize("ending", [".log", ".asc", ".blf", ".csv", ".trc"])
def test_frames_from_before_a_trigger_have_negative_times_and_count(replay, tmp_path, ending):
    results = []
    for start in (0.0, -2.0):
        rows = "".join(f"{start + tick / 8:11.6f} 1  11  Rx   d 3 02 F4 01\n" for tick in range(24))
        (tmp_path / "in.asc").write_text(f"base hex  timestamps absolute\nBegin Triggerblock\n{rows}End TriggerBlock\n")
        frames, said = replay(None, name="in.asc", out=f"{start}.log")
        assert "24 HeightLeft; ignored: none" in said and "left out" not in said
        (tmp_path / f"{start}.log").unlink()
        results.append([(round(each.timestamp - start, 3), each.data) for each in frames])
    assert results[0] == results[1]
    assert main(["foil", "replay", str(tmp_path / "in.asc"), "--out", str(tmp_path / f"out{ending}")]) == 0
    written = Log(tmp_path / f"out{ending}")
    assert written.classifier.known.total() == len(frames) and written.end_s - written.start_s == pytest.approx(
        2.86, abs=2e-3
    )


@pytest.mark.parametrize(
    ("name", "frame", "others", "counts"),
    [
        ("in.asc", "1.0 1 11 Rx d 3 02 DB 01", ["1.0 1 Statistic: D 0", "1.0 1 11 Qx d 3 02 DB 01"], "2 non-frame"),
        ("in.trc", "1) 1000.5 0011 3 02 DB 01", ["2) 1000.5 0011", "; a remark"], "1 non-frame"),
        (
            "in.log",
            "(1.0) can0 011#02DB01",
            [
                "DROPCOUNT: dropped 2 CAN frames on 'can0' socket (total drops 2)",
                " (1.0)  can0  20000088   [8]  00 00 00 00 00 00 00 00   ERRORFRAME",
                "\tprotocol-violation{{}{}}",
                " (1.0)  can0       011   [3]  remote request",
                " (1.0)  can0       011  [03]  02 DB 01",
                " (1.0)  can0  00000011   [0] ",
            ],
            "1 error, 1 extended, 1 foreign, 2 non-frame, 1 remote",
        ),
    ],
)
def test_every_line_that_is_left_out_is_counted(replay, tmp_path, name, frame, others, counts):
    (tmp_path / name).write_text("\n".join(["Lake run", frame, *others, frame]))
    _, said = replay(None, name=name)
    assert f"2 HeightLeft; ignored: {counts}\n" in said and "as a title: 1." in said


def test_a_copy_of_the_terminal_may_have_ctrl_c_and_the_prompt(replay, tmp_path):
    frame = " (5.{})  can0  011   [3]  02 DB 01\n".format
    rows = ["$ candump -ta can0\n", frame(1), "^C" + frame(2), "pi@boat:~ $ ls\n", "notes\n", "pi@boat:~ $ "]
    (tmp_path / "in.log").write_text("".join(rows))
    assert "2 HeightLeft; ignored: 3 non-frame\n" in replay(None)[1]


@pytest.mark.parametrize("ending", [".asc", ".blf", ".csv", ".trc", ".asc.gz"])
def test_the_frames_are_stamped_on_a_clock_that_is_not_a_date(replay, ending):
    frames, _ = replay(heights(0.5, 500, start=12.5 - START), out=f"out{ending}")
    assert [frames[0].timestamp, frames[-1].timestamp] == pytest.approx([12.5, 12.86], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("", "in.log", "no frames"),
        ("can0  011   [3]  02 DB 01\n", "in.log", "line is like `(1.250000) can0 011#02DB01`"),
        ("  can0  011   [3]  02 DB 01\n" * 2, "in.txt", "without times; record it with `candump -l`"),
        ("".join(f" (000.{us:06})  can0  011   [1]  02\n" for us in (0, 125100, 124900)), "in.log", "candump -td"),
        (" (1.5)  can0  011   [3]  02 DB\n" * 2, "in.log", "line 1: damaged"),
        ("base hex  timestamps relative\n 0.1 1 11 Rx d 3 02 DB 01\n", "in.asc", "with absolute ones"),
        ("1700000000000,0x11,0,0,0,3,AtsB\n", "in.csv", "counts milliseconds"),
        ("1700000000,0x11,0,0,0,3,AtsB\n" * 30, "in.csv", "rounded by a spreadsheet"),
        ("1.5,0x11,0,0,0,3,#NAME?\n" * 2, "in.csv", "line 1: damaged"),
        ("1.5,0x11,0,0,0,3,AtsB\n#VALUE!,0x11,0,0,0,3,AtsB\n" * 2, "in.csv", "line 2: damaged"),
        ("timestamp,arbitration_id,data\n1.5,0x11,AtsB\n", "in.csv", "the column `extended` is missing"),
        ("hello\n", "in.blf", "format"),
        ("hello\n", "in.txt", "must be one of"),
        (None, "absent.db", "cannot be read"),
        (line(0, "011", b"\2\0\2") + "x\n" + line(1, "011", b"\2\0\2"), "in.log", "line 2: damaged"),
        (line(0, "011", b"\2\0\2") + line(1e8, "011", b"\2\0\2"), "in.log", "split it there"),
        (line(9, "011", b"\2\0\2") + line(0, "011", b"\2\0\2"), "in.log", "must run forwards"),
    ],
)
def test_a_bad_log_is_refused_and_leaves_nothing(replay, tmp_path, text, name, words):
    if text is not None:
        (tmp_path / name).write_text(text)
    frames, said = replay(None, name=name)
    assert frames is None and words in said
    assert [each.name for each in tmp_path.iterdir()] == [name] * (text is not None)


def test_events_are_refused_since_a_replay_would_not_obey_them(replay):
    frames, said = replay(heights(1, 500), "--set", "events=[{at: 0.5, set: {FOIL_HGT_P: 9}}]")
    assert frames is None and "takes no `events`" in said


def test_gains_can_come_through_a_pipe(replay):
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w") as pipe:
        pipe.write("FOIL_HGT_P: 20")
        pipe.close()
        piped = rear(replay(heights(3, 420), "--params", f"/dev/fd/{reading}")[0])
    assert np.array_equal(piped, rear(replay(None, "--set", "FOIL_HGT_P=20", out="set.log")[0]))
    assert not np.array_equal(piped, rear(replay(None, out="plain.log")[0]))


def test_a_vehicle_that_is_no_boat_is_refused(replay):
    frames, said = replay(heights(1, 475), "--set", "vehicle=x500")
    assert frames is None and "not a boat" in said


def test_a_file_is_never_overwritten(tmp_path):
    (log := tmp_path / "in.log").write_text(text := "".join(heights(1, 500)))
    assert main(["foil", "replay", str(log), "--out", str(log)]) == 2
    assert log.read_text() == text


def test_the_report_compares_the_heights_that_the_boat_sent(tmp_path, capsys):
    lines = [line(i / 10, "251", struct.pack("<HHHBB", 300 + 20 * (i % 2), 315, 0, 0, 4)) for i in range(300)]
    (tmp_path / "day.log").write_text("".join(lines))
    assert main(["foil", "report", str(tmp_path / "day.log")]) == 0
    assert "Mean difference: 5.0 mm" in capsys.readouterr().out
    assert "the Kalman height can control" in (tmp_path / "day.log.html").read_text()


TIME = np.arange(600) / 10
CHOPPY = 0.3 + 0.03 * np.sin(9.0 * TIME)


@pytest.mark.parametrize(
    ("kalman", "words"),
    [
        (0.3 + 0.001 * TIME, "strays"),
        (np.where(TIME < 50, 0.3, np.nan), "valid 83.3%"),
        (np.full(600, np.nan), "only 0 s"),
        (0.3 + 0.06 * np.sin(9.0 * TIME), "steps by"),
    ],
)
def test_a_kalman_height_that_is_worse_is_not_recommended(kalman, words):
    comparison = compare(Estimates(TIME, CHOPPY, kalman))
    assert not comparison.trusted and words in comparison.finding


class TestSettings:
    @pytest.fixture
    def dump(self, tmp_path):
        def write(**changes):
            rows = {**autopilot_table.settings(), **changes}
            text = "".join(f"{name},{value}\n" for name, value in rows.items() if value is not None)
            (tmp_path / "boat.param").write_text(text)
            return tmp_path / "boat.param"

        return write

    def test_the_defaults_are_the_tables(self):
        values = load_graph("foil_calm").values[""]
        shared = autopilot_table.settings().keys() & values.keys()
        assert len(shared) == 10 and all(values[name] == autopilot_table.settings()[name] for name in shared)

    def test_a_dump_that_agrees_passes_also_under_later_names(self, dump):
        later = {"RNGFND1_MIN_CM": None, "RNGFND1_MIN": 0.4, "GPS_TYPE2": None, "GPS2_TYPE": 5}
        assert main(["foil", "check", str(dump(**later, RNGFND1_POS_X=3.82, OTHER=1))]) == 0

    def test_each_difference_is_named(self, dump, capsys):
        assert main(["foil", "check", str(dump(SCR_ENABLE=0, BTN_PIN1=None, RNGFND1_POS_Y=0.23))]) == 1
        assert capsys.readouterr().out.splitlines() == [
            "FAILED: 32 of 35 settings agree",
            "  line 1: SCR_ENABLE is 0; set it to 1",
            "  BTN_PIN1 is missing; set it to 55",
            "  line 17: RNGFND1_POS_Y is 0.23; measure it; the drawing has -0.23",
        ]

    def test_a_run_enforces_the_table_but_keeps_what_was_measured_and_tuned(self, dump, capsys):
        path = dump(RNGFND1_MAX_CM=700, SERVO3_FUNCTION=70, RNGFND1_POS_X=3.6, PTCH_RATE_P=1.25)
        values = load_graph("foil_calm", {"params_file": str(path)}).values[""]
        assert [values[name] for name in ("RNGFND1_MAX_CM", "RNGFND1_POS_X", "PTCH_RATE_P")] == [150, 3.6, 1.25]
        said = capsys.readouterr().err
        assert "Enforced: RNGFND1_MAX_CM is 150" in said and "Enforced: SERVO3_FUNCTION is 19" in said
        gated = {"vehicle": "solar_boat", "params": {"RNGFND1_MAX_CM": 90, "PTCH_RATE_P": 1}}
        values = load_graph(gated, {"params_file": str(path)}).values[""]
        assert (values["RNGFND1_MAX_CM"], values["PTCH_RATE_P"]) == (90, 1.25)
