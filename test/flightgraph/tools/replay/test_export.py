import csv

from flight_core.signals import Event, Events
from flight_core.table import leaf_names, leaves
from flightgraph import load
from flightgraph.bags.codec import codec


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_every_number_reads_back_to_its_bits(flown, cli, tmp_path):
    assert cli("csv", flown, "--out", tmp_path)[0] == 0
    time, state = load(flown)["ground_truth/odom"]
    table = rows(tmp_path / "ground_truth.odom.csv")
    for field, column in zip(["time", *leaf_names(state)], [time, *leaves(state)], strict=True):
        assert [float(row[field]) for row in table] == list(column)
    assert rows(tmp_path / "verdict.csv")[-1]["outcome"] == "timeout"
    events = [(row["tick"], row["name"], row["values"]) for row in rows(tmp_path / "gateway.events.csv")]
    assert events == [("600", "set", "MC_PITCH_P=4.0"), ("1200", "end", "")]
    status, text = cli("csv", flown, "--out", tmp_path)
    assert status == 2 and "never overwritten" in text


def test_text_never_becomes_a_formula(flown, rerecord, cli):
    data = codec(Events).encode(0, (Event("=1+1", (("@a", "b"),), " +x", '-2,"y"\n=z'),))
    bag = rerecord(lambda messages: [messages[0]._replace(data=data)])
    assert cli("csv", bag, "--scenario", flown / "scenario.yaml")[0] == 0
    [row] = rows(bag / "csv" / "gateway.events.csv")
    assert [row[key] for key in ("name", "values", "vehicle", "message")] == ["'=1+1", "'@a=b", "' +x", '\'-2,"y"\n=z']


def test_an_interrupted_export_leaves_no_file_and_can_be_repeated(flown, cli, tmp_path, monkeypatch):
    def interrupt(value):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("flightgraph.tools.replay.export.leaves", interrupt)
        assert cli("csv", flown, "--out", tmp_path)[0] == 130
    assert list(tmp_path.iterdir()) == []
    assert cli("csv", flown, "--out", tmp_path)[0] == 0
