"""The method, one module per stage. `contract.py` says how the workflow calls a stage."""
