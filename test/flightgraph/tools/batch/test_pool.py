import os
import threading
from concurrent.futures import BrokenExecutor
from contextlib import closing

import pytest

from flightgraph.tools.batch.pool import Pool


def test_jobs_larger_than_a_pipe_come_back_whole_without_a_thread():
    before = set(threading.enumerate())
    with closing(Pool(2)) as pool:
        jobs = [pool.submit(bytes.upper, letter * 2**21) for letter in (b"a", b"b", b"c", b"d", b"e")]
        assert set(threading.enumerate()) <= before
        assert [job.result() for job in jobs] == [letter * 2**21 for letter in (b"A", b"B", b"C", b"D", b"E")]


def test_it_closes_while_its_workers_are_halfway_through_a_reply():
    with closing(Pool(1)) as pool:
        worker = pool.submit(os.getpid).result()
        pool.submit(bytes, 2**24)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_an_error_belongs_to_its_job_and_a_dead_worker_breaks_the_pool():
    with closing(Pool(2)) as pool:
        bad, good = pool.submit(int, "x"), pool.submit(int, "3")
        assert good.result() == 3
        with pytest.raises(ValueError, match="invalid literal"):
            bad.result()
        with pytest.raises(BrokenExecutor):
            pool.submit(os._exit, 1).result()
