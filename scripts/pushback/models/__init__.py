"""Finding, downloading, pinning and sizing a model. No torch."""
