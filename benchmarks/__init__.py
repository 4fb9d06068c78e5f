"""Speed, memory and quality, each beside its target. Run ``python -m benchmarks --help``.

Each module here is one benchmark. Its docstring is a title and then its method, which both go
into docs/benchmarks.md, and its ``run(bench)`` yields figures.
"""
