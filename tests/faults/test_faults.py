import gc
import itertools
import time

import pytest

from tests.faults.faults import FAULTS, FailOver, strikes
from tests.faults.fleet import ReplicatedFleet, running_fleet

# It kills the child while it clusters, and pauses the worker as it publishes.
SEED = 1112


pytestmark = [
    pytest.mark.slow,
    # If its connection dies just as a server-side cursor is closed, psycopg counts it as open.
    pytest.mark.filterwarnings("ignore:.*ServerCursor.*deleted while still open:ResourceWarning"),
]


def test_the_fleet_keeps_its_promises_through_each_kind_of_fault():
    """No write is lost, no window has two outcomes, no reader sees a torn run, all catch up."""
    with running_fleet(SEED) as fleet:
        for fault, phase, delay in itertools.islice(strikes(SEED), len(FAULTS)):
            print(time.strftime("%X"), type(fault).__name__, "in", phase)
            fleet.strike(fault, phase, delay)
        fleet.settle()
    gc.collect()  # Or such a cursor would warn in a later test.


def test_the_fleet_keeps_its_promises_through_a_failover():
    """The same promises, and no process is restarted."""
    with running_fleet(SEED, ReplicatedFleet) as fleet:
        fleet.strike(FailOver(), "publish", 0)
        fleet.settle()
    gc.collect()
