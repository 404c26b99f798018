"""Questions: read, check, rank and split them."""

from pathlib import Path

from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.settings.groups import QuestionSettings
from pushback.stages.contract import Job, Made


def draw_questions(job: Job, dropped: Path, settings: QuestionSettings) -> Made:
    pool, left_out = build_pool(load_rows(settings, job.pins), settings)
    n_drawn = pool["drawn"].sum()
    print(f"questions: {n_drawn} drawn of {len(pool)}; {len(left_out)} dropped, see {dropped}")
    for reason, count in left_out["reason"].value_counts(sort=True).rows():
        print(f"  {count} dropped: {reason}")
    return Made(questions=pool, dropped=left_out, notes={"drawn": n_drawn, "pool": len(pool)})
