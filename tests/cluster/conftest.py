import sys
from contextlib import closing
from dataclasses import replace

import pytest

from gridhunt_coordinator.results import shipped
from gridhunt_coordinator.store.home import Home
from gridhunt_puzzles.referee import RULES
from tests.cluster import toy
from tests.cluster.scripted import Stage


@pytest.fixture
def stage(monkeypatch):
    monkeypatch.setitem(sys.modules, "gridhunt_plans.toy", toy)
    rules = RULES["sums"]
    monkeypatch.setitem(vars(rules), "engines", replace(rules.engines, proof="gridhunt_plans.toy"))
    with closing(Stage(Home.find())) as stage:
        yield stage
    shipped._published.cache_clear()  # it may be keyed on the altered rules


@pytest.fixture
def proof(stage):
    """The id of a proof whose table is done, with the idle workers `a` and `b`."""
    search = stage.launch()
    stage.join("a", "b")
    stage.take("a")
    stage.finish("a")
    return search
