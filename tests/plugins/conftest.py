import pytest

from gridhunt_families.plugins import catalogue
from gridhunt_puzzles import puzzles


@pytest.fixture(autouse=True)
def no_files_left(monkeypatch):
    monkeypatch.setenv(catalogue.FILES, "")
    yield
    for name in catalogue.names():
        if not puzzles.is_built_in(name):
            puzzles.forget(name)
    catalogue.describe.cache_clear()
