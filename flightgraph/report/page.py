"""The shell of any report: a verdict, then sections of Plotly figures and tables. It knows nothing of flights.

Every string given here is shown as text, except those inside a figure: pass those through `label`.
"""

import base64
import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import numpy as np

_MOST_ROWS_UNSCROLLED = 40


class Banner(NamedTuple):
    passed: bool | None
    """None for a result that is no verdict."""
    outcome: str
    reason: str = ""
    marks: Sequence[str] = ()
    figures: Sequence[tuple[str, str]] = ()
    """The headline figures, each as a name and its value."""


class Chart(NamedTuple):
    figure: dict[str, Any]
    """Plotly's `data` and `layout`. Arrays may be NumPy's, of one dimension, and are stored as float32."""
    height_px: int = 360
    kind: str = ""
    """Names the hooks in `report.kinds` that a page's script has for it."""


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Section(NamedTuple):
    title: str
    parts: Sequence[Chart | Table]
    note: str = ""
    wide: bool = False
    tab: str = ""
    """Sections with a tab are shown one tab at a time."""


def label(text: str) -> str:
    """Escape a label's tags and entities, which Plotly would otherwise interpret."""
    return escape(text, quote=False)


def asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _script_json(figures: list[dict[str, Any]]) -> str:
    """Pack figures for a script element that no character can end. Each distinct array is stored once, in base64."""
    indices: dict[bytes, int] = {}

    def pack(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        with np.errstate(over="ignore"):
            numbers = array.astype("<f4")
        numbers[np.isinf(numbers)] = np.nan
        return {"$array": indices.setdefault(numbers.tobytes(), len(indices))}

    packed = json.dumps(figures, default=pack, separators=(",", ":"))
    arrays = json.dumps([base64.b64encode(data).decode() for data in indices])
    # Python writes a bare NaN, which JSON lacks but JavaScript reads.
    return f'{{"arrays":{arrays},"figures":{packed}}}'.replace("<", "\\u003c")


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(table: Table) -> str:
    header = "".join(_tag("th", cell) for cell in table.header)
    rows = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in table.rows)
    html = f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>"
    if len(table.rows) <= _MOST_ROWS_UNSCROLLED:
        return f'<div class="table">{html}</div>'
    return f'<div class="table long">{html}</div><p>Scroll for all {len(table.rows):,} rows.</p>'


def _part(part: Chart | Table) -> str:
    if isinstance(part, Table):
        return _table(part)
    return f'<div class="chart" data-kind="{escape(part.kind)}" style="height:{part.height_px}px"></div>'


def _sections(sections: Sequence[Section]) -> str:
    tabs = list(dict.fromkeys(section.tab for section in sections if section.tab))
    html = []
    for section in sections:
        if section.tab and tabs:
            html.append(f'<nav class="tabs">{"".join(_tag("button", tab) for tab in tabs)}</nav>')
            tabs = []
        html += [
            f'<section class="{"wide" if section.wide else ""}" data-tab="{escape(section.tab)}">',
            _tag("h2", section.title),
            _tag("p", section.note) if section.note else "",
            *map(_part, section.parts),
            "</section>",
        ]
    return "\n".join(html)


def write_page(
    path: Path, title: str, banner: Banner, sections: Sequence[Section], scripts: Sequence[str] = (), style: str = ""
) -> None:
    """Write a report. `scripts` and `style` are source text, added after the shell's own."""
    figures = [part.figure for section in sections for part in section.parts if isinstance(part, Chart)]
    plotly_js = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    sources = [plotly_js, f"const packed = {_script_json(figures)};", asset("page.js"), *scripts]
    page = Template(asset("page.html")).substitute(
        title=escape(title),
        style=asset("page.css") + style,
        verdict="measured" if banner.passed is None else "passed" if banner.passed else "failed",
        outcome=escape(banner.outcome),
        marks="".join(_tag("mark", mark) for mark in banner.marks),
        reason=escape(banner.reason),
        figures="".join(f"<div>{_tag('dt', name)}{_tag('dd', value)}</div>" for name, value in banner.figures),
        sections=_sections(sections),
        scripts="\n".join(f"<script>{source}</script>" for source in sources),
    )
    path.write_text(page, encoding="utf-8", errors="replace")
