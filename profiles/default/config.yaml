cores: all
# Settings, code and content are compared through each result's own record: see docs/architecture.md.
rerun-triggers: [mtime]
rerun-incomplete: true
scheduler: greedy
