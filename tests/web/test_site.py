import re

import pytest

from gridhunt_coordinator.schemas.views import Credit
from gridhunt_coordinator.web.static_site import write_site
from gridhunt_puzzles.errors import InputError
from tests.web.games import in_reading_order

pytestmark = pytest.mark.usefixtures("no_atlas")


def test_every_file_is_reached_by_a_relative_link_and_every_link_has_its_file(store, tmp_path):
    for board, neighbours in (
        ("4", None),
        ("4", "edge"),
        ("hex:2", None),
        ("shape:[#.,##]", None),
        ("graph:[0-1]", None),
    ):
        store.submit(in_reading_order("sums-min", board, neighbours), Credit())
    site = tmp_path / "deep" / "site"
    assert write_site(store, site) == len(store.records()) == len(list(site.glob("*/*.html")))
    linked = {
        (page.parent / link).resolve()
        for page in site.rglob("*.html")
        for link in re.findall(r'(?:href|src)="([^"#]+)', page.read_text())
    }
    files = {file for file in site.rglob("*") if file.is_file()}
    assert linked == files
    assert all(re.fullmatch(r"[\w.-]+", file.name) for file in files)


def test_writing_again_keeps_other_files(store, tmp_path):
    write_site(store, tmp_path / "site")
    (tmp_path / "site" / "CNAME").write_text("mine")
    store.submit(in_reading_order("sums-min", "3"), Credit(finder="Ada"))
    write_site(store, tmp_path / "site")
    assert "Ada" in (tmp_path / "site" / "index.html").read_text()
    assert (tmp_path / "site" / "CNAME").read_text() == "mine"


@pytest.mark.parametrize("name", ["index.html", "static/base.css"])
def test_another_site_is_not_written_over(store, tmp_path, name):
    (file := tmp_path / "site" / name).parent.mkdir(parents=True)
    file.write_text("mine")
    with pytest.raises(InputError, match="no part of an atlas"):
        write_site(store, tmp_path / "site")
    assert [each.read_text() for each in (tmp_path / "site").rglob("*.*")] == ["mine"]


def test_a_folder_that_cannot_be_made_is_named(store, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write .*file"):
        write_site(store, tmp_path / "file")
