"""Questions: read, check, rank and split them."""

from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.settings.groups import QuestionSettings
from pushback.stages.contract import Job, Made


def draw_questions(job: Job, settings: QuestionSettings) -> Made:
    pool, left_out = build_pool(load_rows(settings, job.pins), settings)
    n_drawn = pool["drawn"].sum()
    reasons = dict(left_out["reason"].value_counts().sort("count", "reason", descending=True).rows())
    return Made(questions=pool, dropped=left_out, notes={"drawn": n_drawn, "pool": len(pool), "dropped": reasons})
