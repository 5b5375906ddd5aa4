"""The sections of scripts/benchmark, and the binding that they share with the tests."""
