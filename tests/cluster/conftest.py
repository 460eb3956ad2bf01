from contextlib import closing

import pytest

from gridhunt_coordinator.store.home import Home
from gridhunt_plans import registry
from tests.cluster import toy
from tests.cluster.scripted import Stage
from tests.inline import with_proof


@pytest.fixture
def stage(monkeypatch):
    monkeypatch.setitem(registry._families, "sums", with_proof(toy.ProofPlan, toy.ProofChecker))
    with closing(Stage(Home.find())) as stage:
        yield stage


@pytest.fixture
def proof(stage):
    """The id of a proof whose table is done, with the idle workers `a` and `b`."""
    search = stage.launch()
    stage.join("a", "b")
    stage.take("a")
    stage.finish("a")
    return search
