"""What `ros2 run flightgraph EXECUTABLE` runs: one block alone, or some or all nodes of a prepared run."""

import argparse
import gc
import os
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from flight_core.errors import BrokenRunError, InputError, known
from flightgraph.bags.storage import METADATA
from flightgraph.base.folder import BAG, scenario_of
from flightgraph.base.interruption import end_with_parent, interruptible
from flightgraph.base.options import Options
from flightgraph.base.streams import excuse_lost_output
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.alone import Alone
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.composed import Composed, can_compose
from flightgraph.engines.ros.forking import fork_each
from flightgraph.engines.ros.host import Host
from flightgraph.engines.ros.outside import Outside
from flightgraph.engines.ros.over_dds import OverDds
from flightgraph.engines.ros.plan import BLOCK_EXECUTABLES, EXECUTABLES, leave_reason, node_processes
from flightgraph.engines.ros.startup import wake_without_preempting
from flightgraph.engines.ros.timekeeper import Timekeeper
from flightgraph.engines.ros.viewer import Viewer
from flightgraph.features.catalog import load_scenario
from flightgraph.graph.build import checked_graph
from flightgraph.graph.model import Graph


def _parser(executable: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=executable, description=__doc__, epilog="ROS arguments follow --ros-args.")
    parser.add_argument(
        "--run", type=Path, metavar="DIR", help="join the lockstep graph of the scenario.yaml in this folder"
    )
    parser.add_argument("--node", help="which node of that graph to be (default: the executable's name)")
    parser.add_argument("--speed", type=float, default=1.0, help="1 is real time, 0 is flat out")
    parser.add_argument("--clock", default="/clock", metavar="TOPIC", help="where to publish simulated time")
    parser.add_argument("--parent", type=int, metavar="PID", help="end when this process, which started us, does")
    parser.add_argument("--processes", action="store_true", help="with `graph`, fork a process for each node")
    for flag in ("--paused", "--foxglove", "--progress"):
        parser.add_argument(flag, action="store_true")
    return parser


def _finish_after_recorder(host: Host, graph: Graph, node: BlockNode | Viewer, args: argparse.Namespace) -> None:
    """A node stays until the recorder has gone, since until then someone may lack one of its messages.

    A short flight can be over before DDS has shown the recorder, but one that was started with us closes our run's bag.
    """
    seen = False

    def check() -> None:
        nonlocal seen
        present = node.ros.count_publishers(f"/{graph.path(ports.PROGRESS)}") > 0
        is_done = isinstance(node, Viewer) or node.runner.finished
        if (seen and not present) or (args.parent and is_done and (args.run / BAG / METADATA).exists()):
            host.finish()
        seen |= present

    host.every(0.1, check)


def _join(host: Host, executable: str, args: argparse.Namespace, ros_arguments: list[str]) -> bool:
    """Whether every node here saw the flight to its end."""
    graph = _graph_of(args.run)
    options = Options("ros", args.speed, False, args.foxglove, args.paused, args.progress).checked()
    helpers = [graph.path("recorder"), graph.path("viewer")]
    names = [node.name for node in graph.nodes if node.external is None] + helpers
    if args.node or executable != "graph":
        names = [known((args.node or graph.path(executable)).strip("/"), names, "node")]

    composed = len(names) > 1 and can_compose(graph, ros_arguments)
    # Foxglove's controls and a listening block reach the flight as an outside node does, over DDS.
    if composed and not options.foxglove and not any(node.live for node in graph.nodes):
        host.hand_over_in_memory()
    blocks = {node: BlockNode(host, graph, node) for node in graph.nodes if node.name in names}
    with ExitStack() as cleanup:
        recorder = None
        if graph.path("recorder") in names:
            if (args.run / BAG).exists():
                raise InputError(
                    f"{args.run / BAG} exists, and a run is never overwritten; copy scenario.yaml to a new folder"
                )
            from flightgraph.engines.ros.recorder import Recorder  # A block's own process starts sooner without it.

            recorder = Recorder(host, graph, args.run, options, composed)
            cleanup.enter_context(closing(recorder.recording))
        elif blocks:
            _finish_after_recorder(host, graph, next(iter(blocks.values())), args)
        if composed and recorder:
            Composed(blocks, recorder.write, graph.pace(options.speed))
        for block in () if composed else blocks.values():
            OverDds(block)
        if recorder:
            recorder.follow(blocks.values())
        if graph.gateway in blocks:
            Outside(blocks[graph.gateway])
        if graph.timekeeper in blocks:
            Timekeeper(blocks[graph.timekeeper], graph.pace(options.speed), options.paused, args.clock)
        if graph.path("viewer") in names:
            viewer = Viewer(host, graph, recorder.recording.samples if recorder else None)
            if recorder is None:
                _finish_after_recorder(host, graph, viewer, args)
        gc.freeze()  # Or each full collection would stop the flight to look through all of the above.
        host.spin()
    return all(block.runner.finished for block in blocks.values()) and (recorder is None or recorder.complete)


@cache
def _graph_of(directory: Path) -> Graph:
    return checked_graph(load_scenario(scenario_of(directory)), quiet=True)


def _load_for_all(graph: Graph) -> None:
    """Load what each node's process would load for itself, before they are forked. Nothing here may start a thread."""
    ports.load_libraries({topic.codec.message_type for topic in graph.topics.values()})


def main(executable: str, arguments: list[str]) -> int:
    executable = known(executable, EXECUTABLES, "executable")
    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    if executable == "player":
        from flightgraph.engines.ros import player

        return player.main(arguments[:split], arguments[split:])
    args = _parser(executable).parse_args(arguments[:split])
    if args.run is None and executable not in BLOCK_EXECUTABLES:
        raise InputError(
            f"{executable} belongs to a flight; give it --run DIR, or use `flightgraph fly` or `ros2 launch`"
        )
    if args.parent:
        end_with_parent()
        if os.getppid() != args.parent:
            return 3
    with interruptible() as interruption, ExitStack() as cleanup:
        if args.processes and executable == "graph" and not args.node:
            _load_for_all(graph := _graph_of(args.run))
            if not graph.pace(args.speed):
                wake_without_preempting()
            if isinstance(own := fork_each(node_processes(graph), args.run, interruption), int):
                return own
            args.node = own.name
        host = cleanup.enter_context(closing(Host(arguments[split:], interruption)))
        if args.run is None:
            Alone(host, executable)
            host.spin(patient=False)
            return 0
        try:
            return 0 if _join(host, executable, args, arguments[split:]) else 3
        except (BrokenRunError, InputError) as error:
            if leave_reason(args.run, error) and args.progress:
                return 3
            raise
        finally:
            if args.parent:  # It reports a full disk itself, and would take our status for a broken flight.
                excuse_lost_output()
