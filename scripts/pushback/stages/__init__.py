"""The method, one module per stage."""
