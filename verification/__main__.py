"""Runs the stages, grades the plant by their results, and packs the bundle."""

import argparse
import json
import shutil
import sys
import time
from pathlib import Path

from flight_core.errors import InputError, known
from flightgraph.base import folder
from flightgraph.tools.datasheet.stamp import stamp
from verification import ledger
from verification.requirements import GRADES
from verification.stages import STAGES, Job

TARGET = "A"


def build(out: Path | None, names: list[str], fuzz_seconds: int) -> int:
    chosen, made = dict.fromkeys(known(name, STAGES, "stage") for name in names) or STAGES, stamp()
    directory = folder.empty_folder(out or f"runs/evidence-{time.strftime('%Y%m%d-%H%M%S')}").resolve()
    results = {}
    for name in chosen:
        print(f"{name}: ", end="", flush=True)
        started = time.monotonic()
        (directory / name).mkdir()
        results[name] = STAGES[name](Job(name, directory / name, fuzz_seconds))
        print(results[name].problem or f"{time.monotonic() - started:.0f} s", flush=True)

    entries = ledger.ledger(results)
    summary = {
        "grade": ledger.grade(entries),
        "stamp": made,
        "requirements": {entry.requirement.id: entry.status for entry in entries},
        "scorecard": ledger.scores(entries),
    }
    (directory / "summary.json").write_text(json.dumps(summary, indent=1))
    (directory / "ledger.md").write_text(ledger.ledger_page(entries, made), "utf-8")
    (directory / "scorecard.md").write_text(ledger.scorecard_page(entries), "utf-8")
    packed = shutil.make_archive(f"{directory}-v{made['version']}", "gztar", directory.parent, directory.name)
    print(f"\n{ledger.verdict_text(entries)}\n\nledger: {directory / 'ledger.md'}\nbundle: {packed}")
    return 0 if summary["grade"] in GRADES[GRADES.index(TARGET) :] else 1


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m verification", description=__doc__, epilog=f"Exit status: 0 from grade {TARGET} up, 1 below."
    )
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"only these of: {', '.join(STAGES)}")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder for the bundle (default: under runs/)")
    parser.add_argument("--fuzz-seconds", type=int, default=15, metavar="S", help="for each target (default: 15)")
    args = parser.parse_args()
    if args.fuzz_seconds < 1:
        parser.error("--fuzz-seconds must be at least 1")
    try:
        return build(args.out, args.stages, args.fuzz_seconds)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
