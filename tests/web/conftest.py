import pytest
from starlette.testclient import TestClient

from gridhunt_coordinator.home import Home
from gridhunt_coordinator.local_client import LocalClient
from gridhunt_coordinator.web.app import create_app


@pytest.fixture
def store():
    return LocalClient(Home.find(None))


@pytest.fixture
def web(store):
    """Makes a client of the application, in this process and with no scheduler."""

    def connect(token=None, loopback=True):
        return TestClient(create_app(store, token, loopback=loopback), base_url="http://localhost:8000")

    return connect
