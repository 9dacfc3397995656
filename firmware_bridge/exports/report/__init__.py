"""The dispute report: one HTML file that prints on A4, and the evidence file that goes with it."""

from firmware_bridge.exports.report.page import Report, build_report

__all__ = ["Report", "build_report"]
