"""All that knows Snakemake: planning jobs, judging what is stale, resources, running a job, and the terminal."""
