# The whole study, on every question: uv run snakemake --configfile config/study.yaml
conditions: [base, ablate, subtract, tuned, learned, prompt, random, shuffled]
extras: [followups, probes]
n_questions: all

# Sized for two cores and a 360M model. On a GPU, raise both.
seeds: 1
n_followups: 30
