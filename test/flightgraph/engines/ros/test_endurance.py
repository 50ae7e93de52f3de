import psutil
import pytest


@pytest.mark.long
def test_a_one_hour_flight_runs_in_flat_memory_and_has_a_small_report(live):
    from helpers.live import seconds
    from rosgraph_msgs.msg import Clock

    progress = live.listen(Clock, "/recorder/progress", 1)
    laps = [[50, 0, 4], [0, 0, 4]] * 200
    flight = live.fly("forest", "--set", f"goals={laps}", "--set", "duration=3600", "--set", "open_ended=true")
    resident_mb = []
    for minutes in range(5, 60, 5):
        live.until(lambda: progress and seconds(progress[-1].clock) > 60 * minutes)  # noqa: B023
        resident_mb.append(psutil.Process(flight.children()[0].pid).memory_info().rss / 1e6)
    assert flight.process.wait(600) == 0, flight.output
    print(f"resident MB: {resident_mb}; {flight.summary}")
    assert resident_mb[-1] < resident_mb[0] + 15
    assert flight.summary["sim_time"] == 3600
    assert (flight.out / "report.html").stat().st_size < 10e6
