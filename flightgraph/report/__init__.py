"""A run as one HTML file that opens offline. See docs/report.md."""

from flightgraph.report.flight import write_report

__all__ = ["write_report"]
