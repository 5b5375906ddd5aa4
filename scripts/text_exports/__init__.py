"""The parts of export_text.py."""
