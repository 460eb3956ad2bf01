import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PACKAGES = [
    "gridhunt",
    *(
        f"{name}/gridhunt_{name}"
        for name in ("coordinator", "worker", "kernels", "families", "plans", "puzzles", "checker")
    ),
]


@pytest.mark.processes
def test_the_wheel_holds_every_file_and_works_outside_the_checkout(machine):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", machine.folder], cwd=ROOT, check=True
    )
    (wheel,) = machine.folder.glob("*.whl")
    unpacked = machine.folder / "unpacked"
    zipfile.ZipFile(wheel).extractall(unpacked)
    for package in (ROOT / name for name in PACKAGES):
        files = [file for file in package.rglob("*") if file.is_file() and "__pycache__" not in file.parts]
        assert not [file for file in files if not (unpacked / file.relative_to(package.parent)).exists()]
    machine.env["PYTHONPATH"] = str(unpacked)
    where = [sys.executable, "-c", "import gridhunt_coordinator as c; print(c.__file__)"]
    assert str(unpacked) in subprocess.check_output(where, env=machine.env, cwd=machine.folder, text=True)
    assert machine.json("best", "sums", "7x7")["score"] == "177453149747"
    assert machine.run("export", "sums", "2x2", "--format", "bundle", "--output", "bundle").returncode == 0
    assert (machine.folder / "bundle/docs/proofs/sums.md").read_bytes() == (ROOT / "docs/proofs/sums.md").read_bytes()


def test_every_pinned_package_installs_on_the_oldest_python_allowed():
    pins = (ROOT / "requirements.txt").read_text().lower().split()
    pinned = [each for each in distributions() if f"{each.name.lower()}=={each.version}" in pins]
    needs = {each.name: each.metadata.get("Requires-Python", "") for each in pinned}
    assert needs
    assert {name: need for name, need in needs.items() if "3.11.5" not in SpecifierSet(need)} == {}
