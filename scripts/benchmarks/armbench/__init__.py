"""Runs a program under qemu as one kind of Arm core, and models the cycles of its marked regions.

The count of instructions is exact. The cycles are each block's runs times its modelled cost, so
caches, branch misses and dependencies between blocks are ignored. docs/performance.md says how far
that can be trusted.
"""
