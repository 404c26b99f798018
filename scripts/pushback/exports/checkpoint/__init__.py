"""An ordinary checkpoint with a condition built into its weights."""
