cores: all
# Whether a result is current and whole is judged from its own record: see docs/architecture.md.
rerun-triggers: [mtime]
ignore-incomplete: true
rerun-incomplete: true
scheduler: greedy
# Add --logger-pushback-all to see Snakemake's own output too.
logger: [pushback]
