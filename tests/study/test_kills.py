"""A process that edits, scores and copies frames as fast as it can is killed at a random moment."""

import multiprocessing
import os
import random
import sqlite3
import threading
import time
from contextlib import closing, suppress
from itertools import count

from glinet_desktop.study import decisions
from glinet_desktop.study.pictures import keep_copy
from glinet_desktop.study.records import Decision
from glinet_desktop.study.study import Study
from recordings import mucosa
from studies import at, new_study, score


def work(path, acknowledge):
    study, picture = Study(path), mucosa(640, 480)

    def copy():
        while True:
            keep_copy(path, study.sources[0].id, 0, picture)

    threading.Thread(target=copy).start()
    for frame in count(len(study.findings)):
        study.apply(decisions.flag(at(study, frame), f"term {frame}"))
        acknowledge.send(frame)
        end = study.sources[0].scores.end
        score(study, range(end, end + 4), count=10**6)


def test_a_kill_loses_no_acknowledged_edit_and_damages_no_study(tmp_path):
    new_study(tmp_path).close()
    path, rng, context = tmp_path / "a.glinet", random.Random(0), multiprocessing.get_context("spawn")
    for _ in range(int(os.environ.get("GLINET_KILLS", "4"))):
        answers, acknowledge = context.Pipe(duplex=False)
        process = context.Process(target=work, args=(path, acknowledge))
        process.start()
        acknowledge.close()
        last = answers.recv()
        time.sleep(rng.uniform(0, 0.15))
        process.kill()
        process.join()
        with answers, suppress(EOFError):
            while True:
                last = answers.recv()
        with Study(path) as study:
            terms, scores = [finding.term for finding in study.findings], study.sources[0].scores
            assert len(terms) - 1 in (last, last + 1)
            assert terms == [f"term {frame}" for frame in range(len(study.all(Decision)))]
            assert sum(entry.action.startswith("Finding") for entry in study.store.audit()) == len(terms)
            assert scores.end == len(scores)
        with closing(sqlite3.connect(path)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
