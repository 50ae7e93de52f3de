"""From the stages' results to the ledger, the grade and the scorecard. Nothing here is typed in."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flightgraph.tools.manual.reference import table
from verification.evidence import MET, Result, Verdict, worst
from verification.requirements import GRADES, LEAST_FOR_THE_TOP, REQUIREMENTS, SCORECARD, Requirement

NO_GRADE = "none"


class Entry(NamedTuple):
    requirement: Requirement
    verdicts: list[Verdict]

    @property
    def status(self) -> str:
        return worst([verdict.status for verdict in self.verdicts])


def ledger(results: Mapping[str, Result]) -> list[Entry]:
    return [Entry(each, [evidence.judge(results) for evidence in each.evidence]) for each in REQUIREMENTS]


def scores(entries: Sequence[Entry]) -> dict[str, int]:
    met = {entry.requirement.id for entry in entries if entry.status == MET}
    return {factor: len(list(itertools.takewhile(met.issuperset, steps))) for factor, steps in SCORECARD.items()}


def lacking(entries: Sequence[Entry], grade: str) -> list[str]:
    lines = [
        f"{entry.requirement.id} ({entry.status}): {entry.requirement.claim}"
        + "".join(f"\n      {verdict.detail}" for verdict in dict.fromkeys(entry.verdicts) if verdict.status != MET)
        for entry in entries
        if entry.requirement.grade == grade and entry.status != MET
    ]
    earned = scores(entries)
    low = [name for name, least in LEAST_FOR_THE_TOP.items() if grade == GRADES[-1] and earned[name] < least]
    return lines + [f"{name} scores {earned[name]}, and needs {LEAST_FOR_THE_TOP[name]}" for name in low]


def grade(entries: Sequence[Entry]) -> str:
    """The highest that is fully met, along with all below it."""
    return [NO_GRADE, *itertools.takewhile(lambda each: not lacking(entries, each), GRADES)][-1]


def verdict_text(entries: Sequence[Entry]) -> str:
    earned = grade(entries)
    lines = [f"Grade: {earned}", "", "What the checks stand in for, or leave out:"]
    lines += [f"  {each.id}: {each.caveat}" for each, _ in entries if each.caveat]
    for following in GRADES[[NO_GRADE, *GRADES].index(earned) :][:1]:
        lines += ["", f"Grade {following} lacks:", *(f"  {line}" for line in lacking(entries, following))]
    return "\n".join(lines)


def ledger_page(entries: Sequence[Entry], stamp: Mapping[str, str]) -> str:
    rows = [
        (
            *entry.requirement[:3],
            entry.status if entry.status == MET else f"**{entry.status}**",
            "<br>".join(verdict.detail for verdict in dict.fromkeys(entry.verdicts)),
        )
        for entry in entries
    ]
    made = ", ".join(f"{name} {value}" for name, value in stamp.items())
    listed = table(("Id", "For grade", "Requirement", "Status", "Evidence"), rows)
    return f"# Evidence ledger\n\n{made}\n\n```\n{verdict_text(entries)}\n```\n\n{listed}\n"


def scorecard_page(entries: Sequence[Entry]) -> str:
    rows = []
    for factor, score in scores(entries).items():
        steps = [", ".join(step) for step in SCORECARD[factor]]
        following = steps[score] if score < len(steps) else "Not something that a test can show"
        rows.append((factor, score, f"[{'; '.join(steps[:score])}](ledger.md)" if score else "None", following))
    return (
        "# Credibility scorecard\n\nNASA-STD-7009's factors, from 0 to 4. This is a self-assessment: the requirements "
        "that earn each point are our own choice, and the score follows from the ledger.\n\n"
        f"{table(('Factor', 'Score', 'Evidence', 'The next point needs'), rows)}\n"
    )
