# The whole study, on every question: uv run snakemake --configfile config/study.yaml
conditions: [base, ablate, subtract, tuned, learned, gated, prompt, random, shuffled, gated_confidence, gated_shuffled]
extras: [followups, probes]
n_questions: all
n_controls: 3

# Sized for two cores and a 360M model. On a GPU, raise both.
seeds: 1
n_followups: 30
