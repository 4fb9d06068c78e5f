"""Wait on a condition instead of sleeping, so that a slow machine only makes a test slow."""

import time


def wait_until(condition, seconds=60, explain=str, pause=0.02):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s. {explain()}"
        time.sleep(pause)
    return value
