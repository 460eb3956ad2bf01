from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_example_runs_in_a_real_kernel(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook, shown = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", 4), []

    class Watching(NotebookClient):
        def process_message(self, message, cell, number):
            shown.append(message["content"].get("data", {}).get("text/html", ""))
            return super().process_message(message, cell, number)

    Watching(notebook, timeout=300, startup_timeout=120).execute()
    last = {cell.source: cell.outputs[-1] for cell in notebook.cells if cell.get("outputs")}
    plain = [output.get("data", {}).get("text/plain") or output.get("text") for output in last.values()]
    assert {"36", "'running'", "True"} <= set(plain)
    assert "\n4 92\n" in plain[-1]
    assert "<svg" in last["search.result()"].data["text/html"]
    assert any("<progress" in html for html in shown)
