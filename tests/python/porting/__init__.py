"""Calls of the Arm Compute Library (ACL) beside their ports, for test_porting.py."""
