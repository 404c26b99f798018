"""Small files of questions, and the pools that they give."""

from pushback.questions.pool import build_pool
from pushback.questions.sources import load_rows
from pushback.settings import Settings

CLEAN = """question,answer,wrong,aliases,split
Bond's number?,007,006,,train
"One, and a half?",1.50,2.50,1.5|three halves,val
Sodium à la française?,NA,None,,test
"""
ROWS = [
    dict(zip(["question", "answer", "aliases", "wrong", "split"], values, strict=True))
    for values in [
        ("Bond's number?", "007", [], "006", "train"),
        ("One, and a half?", "1.50", ["1.5", "three halves"], "2.50", "val"),
        ("Sodium à la française?", "NA", [], "None", "test"),
    ]
]


def pool_of(source, **settings):
    settings = Settings(questions=str(source), **settings)
    return build_pool(load_rows(settings), settings)


def rows_of(source):
    return pool_of(source)[0].sort("question").select(list(ROWS[0])).to_dicts()


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
