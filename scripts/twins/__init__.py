"""PyTorch twins of the graph examples; export_twins.py runs them."""
