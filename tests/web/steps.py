"""What a reader does on the pages, and the searches that are put there."""

from gridhunt_coordinator.store import searches
from gridhunt_coordinator.store.connection import writing
from gridhunt_plans.request import request_of
from tests.web.games import UNSHIPPED


def fill(page, **fields):
    """The form that starts a search, by its fields' names."""
    page.locator("#launch details").evaluate("details => details.open = true")
    for name, value in fields.items():
        field = page.locator(f"#launch [name={name}]")
        act = {"puzzle": field.select_option, "kind": field.select_option, "cold": field.set_checked}
        act.get(name, field.fill)(value)


def launch(page, **fields):
    fill(page, **fields)
    page.get_by_role("button", name="Start").press("Enter")


def filled_cells(page):
    return page.locator(".gh-cell:not(.later)").evaluate_all("cells => cells.map(cell => +cell.dataset.cell)")


def launched(store, kind="prove", puzzle="sums", board=UNSHIPPED, **options):
    return store.launch(request_of(kind=kind, puzzle=puzzle, board=board, **options)).id


def change(store, search, **fields):
    with writing(store.home) as db:
        searches.save(db, searches.get(db, search).model_copy(update=fields))
        db.commit()
