import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_file_of_the_package_and_its_licence(tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        tmp_path,
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
    source = ROOT / "src"
    files = {str(p.relative_to(source)) for p in source.rglob("*.*") if p.suffix != ".pyc"}
    assert "community_memory/py.typed" in files
    assert files - packed == set()
    assert any(name.endswith("licenses/LICENSE") for name in packed)
