import shutil

import pytest

from gridhunt_coordinator.results import shipped


@pytest.fixture
def small_atlas(tmp_path, monkeypatch, ship):
    """Only Differences on the squares up to 5x5. The atlas has since outdone the stores that the first release made."""
    data = tmp_path / "data"
    for file in (shipped.PACKAGED / "published.json", *shipped.PACKAGED.glob("*/differences/[1-5]x[1-5]-edge.json")):
        if file.name == "published.json" or file.name[0] == file.name[2]:
            (copy := data / file.relative_to(shipped.PACKAGED)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    ship(data)
    monkeypatch.setenv("GRIDHUNT_DATA", str(data))
