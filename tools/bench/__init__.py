"""Measures nntidy beside `clang-tidy --load`; docs/performance.md has the method."""
