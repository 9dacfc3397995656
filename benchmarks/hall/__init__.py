"""A whole hall on one machine: `python -m benchmarks.hall`. See docs/performance.md."""
