"""Speed and memory, each beside its target. Run one with `python -m benchmarks.NAME`, or all with `make bench`."""
