"""Work side by side, and the order in which it gets a server's slots."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite.readers.callers import Bulk, Caller, Interrupted, calling_as, concurrently, current_caller
from pincite.readers.slots import Slots
from tests.service.calls import until


def test_no_more_than_the_width_runs_at_once_and_each_unit_keeps_its_caller():
    barrier, begun = threading.Barrier(3), []

    def work(number):
        begun.append(number)
        barrier.wait(20)
        return number, current_caller().owner

    results = []
    with calling_as(Caller("acme")):
        for result in concurrently(work, range(9), 3):
            assert len(begun) <= len(results) + 3
            results.append(result)
    assert sorted(results) == [(number, "acme") for number in range(9)]


def test_bulk_work_inside_bulk_work_shares_its_width():
    barrier, inside, most = threading.Barrier(4), set(), []

    def inner(key):
        inside.add(key)
        most.append(len(inside))
        threading.Event().wait(0.01)
        inside.remove(key)

    def outer(number):
        barrier.wait(20)
        list(concurrently(inner, [(number, each) for each in range(4)], 4))

    list(concurrently(outer, range(4), 4))
    assert len(most) == 16 and max(most) <= 4


def test_after_a_failure_the_other_units_send_nothing_more():
    slots, waiting, ended = Slots(1), threading.Event(), []

    def work(fails):
        if fails:
            waiting.wait(20)
            raise ValueError
        waiting.set()
        try:
            with slots.taken():
                ended.append("sent")
        except Interrupted:
            ended.append("interrupted")

    with slots.taken():
        with pytest.raises(ValueError):
            list(concurrently(work, [False, True], 2))
        until(lambda: ended)
    assert ended == ["interrupted"]


def test_a_person_goes_first_and_then_the_oldest_unit():
    slots, order = Slots(1), []
    callers = {"new": Caller(bulk=Bulk(), since=2), "old": Caller(bulk=Bulk(), since=1), "person": Caller()}

    def ask(name):
        with calling_as(callers[name]), slots.taken():
            order.append(name)

    with ThreadPoolExecutor() as pool, slots.taken():
        for count, name in enumerate(callers, 1):
            pool.submit(ask, name)
            until(lambda count=count: len(slots._waiting) == count)
    assert order == ["person", "old", "new"]
