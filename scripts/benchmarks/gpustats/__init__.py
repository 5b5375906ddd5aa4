"""Compiles the kernels that a run launches with Mesa's compilers for Mali and Adreno.

Those run over devices that do nothing, so they tell registers, spills and instructions, and never
a time. docs/performance.md says how far that can be trusted.
"""
