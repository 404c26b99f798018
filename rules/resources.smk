# A local run never takes more cores or memory than this process may use, whatever --cores says.
IS_LOCAL = workflow.resource_settings.nodes is None
CORES = min(workflow.cores, machine.usable_cores()) if IS_LOCAL else 4
if IS_LOCAL:
    workflow.register_resource("_cores", CORES)
    if "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", machine.usable_memory() // 10**6)

# One at a time, questions first, so that a faulty question file is reported before a long download.
workflow.register_resource("downloads", 1)


def parameters(input):
    """Unknown until the model is fetched; Snakemake asks again before it starts the job."""
    path = Path(input.model)
    return json.loads(path.read_bytes())["parameters"] if path.exists() else 0


def model_mem_mb(wildcards, input):
    bytes_each = 2 if settings.dtype in ("bfloat16", "float16") else 4
    return machine.job_bytes(parameters(input) * bytes_each) // 10**6


def shared_threads(n_jobs):
    """Jobs on few threads each waste least, so as many run side by side as the memory allows."""

    def threads(wildcards, input):
        if not IS_LOCAL:
            return CORES
        fit = workflow.global_resources["mem_mb"].value // model_mem_mb(wildcards, input)
        return max(1, CORES // max(1, min(n_jobs, fit)))

    return threads


def whole_threads(wildcards, input):
    """For the stages that others wait for. A very small model gains nothing from a second thread."""
    return 1 if parameters(input) < 10**7 else CORES
