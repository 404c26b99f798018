"""Our engine beside the tools that people use now, on the same work. See docs/performance.md."""
