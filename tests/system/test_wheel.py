"""A wheel holds all that the hub needs, and the hub needs nothing that only training has."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.recordings import write_tum
from tests.scenes import shoot

ROOT = Path(__file__).parents[2]
SCRIPT = """
import sys
sys.modules.update(dict.fromkeys(["mujoco", "onnx", "pybvh", "sklearn", "threadpoolctl", "torch"]))
import fallwatch.cli
assert fallwatch.cli.__file__.startswith(sys.path[0])
fallwatch.cli.main()
"""


def test_an_unpacked_wheel_runs_the_demo_and_replays_a_fall(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "build", "runs", "tests", "*.egg-info", "__pycache__"),
    )
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for folder in ("fallwatch/web/static", "fallwatch/web/templates", "models"):
        wanted = {path.name for path in (source / folder).iterdir()}
        assert {path.name for path in (site / folder).iterdir()} == wanted

    def run(*arguments):
        command, environment = [sys.executable, "-P", "-c", SCRIPT, *arguments], {"PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd="/", env=environment, text=True)

    assert "alarm" in run("demo", "--fast")
    take = shoot("trip-walking", small=False)
    lens = take.scene.depth_lens
    tum = write_tum(tmp_path / "Zoë's fall", take.frames())
    assert "1 fall" in run("replay", tum, "--intrinsics", f"{lens.fx},{lens.fy},{lens.cx},{lens.cy}")
