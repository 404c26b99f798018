# Your settings for every run. Any key of docs/settings.md can go here; --config and --configfile override it.

# A chat model's hub id or folder.
model: Qwen/Qwen2.5-0.5B-Instruct

# are_you_sure (downloaded on first use), builtin, a file, or a hub dataset.
questions: are_you_sure

# How many to draw, or "all". 30% of them are test questions.
n_questions: 300
