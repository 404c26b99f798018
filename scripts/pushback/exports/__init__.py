"""What users take away: a steered model, a control vector, and the Inspect AI extra."""
