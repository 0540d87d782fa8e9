import os
import time

from simulator.processes import mapped


def test_a_worker_whose_caches_grow_is_not_restarted():
    def make():
        kept = []

        def grow(megabytes):
            kept.append(b"x" * (megabytes << 20))
            time.sleep(1.1 if megabytes else 0)  # loky looks at its workers' memory once a second
            return os.getpid()

        return grow

    assert len(set(mapped(make, [0, 400, 0], workers=1))) == 1
