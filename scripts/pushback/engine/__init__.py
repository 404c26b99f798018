"""The only code that calls a model: the stock transformers forward pass, inside our own loop."""
