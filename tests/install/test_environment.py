"""What the installer puts into its environment, and where that environment may lie."""

import shutil
import sys
import tarfile
import zipfile

import pytest

from tests.sandbox import CHECKOUT, Sandbox

BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """import glob, shutil
def build_wheel(folder, *more, **named):
    wheel, = glob.glob("*.whl")
    shutil.copy(wheel, folder)
    return wheel
"""


def write_wheel(folder, name, version, needs=""):
    folder.mkdir()
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
        wheel.writestr(f"{info}/METADATA", metadata)
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


def write_source(folder, name, version, needs=""):
    write_wheel(folder, name, version, needs)
    project = f'[project]\nname = "{name}"\ndynamic = ["version", "dependencies"]\n'
    (folder / "pyproject.toml").write_text(BUILD_SYSTEM + project)
    (folder / "backend.py").write_text(BACKEND)


def installed_by_script(user, clone, packages):
    """Run install.sh with only these packages on offer, and return those that it installs."""
    user.env["PATH"] = f"{sys.base_prefix}/bin:/usr/bin:/bin"
    user.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": packages.as_uri()}
    user.env |= {"UV_OFFLINE": "1", "UV_FIND_LINKS": packages.as_uri()}
    # The stand-in package has no program, so the script fails after it is installed.
    said = user.run(shutil.copy(CHECKOUT / "install.sh", clone), check=False).stdout
    assert said.index("Fetching Python packages") < said.index("The packages are installed")
    installed = (user.launchers.parent / "venv").glob("lib/*/site-packages/*.dist-info")
    return sorted(each.stem for each in installed if not each.name.startswith(("pip", "setup")))


def test_the_script_prefers_a_wheel_to_a_newer_version_without_one(tmp_path):
    user, clone, packages = Sandbox(tmp_path), tmp_path / "clone", tmp_path / "packages"
    write_source(clone, "pathrule_hooks", "1", "Requires-Dist: demo\n")
    write_wheel(packages, "demo", "1")
    write_source(tmp_path / "demo-2", "demo", "2")
    with tarfile.open(packages / "demo-2.tar.gz", "w:gz") as source:
        source.add(tmp_path / "demo-2", "demo-2")
    assert installed_by_script(user, clone, packages) == ["demo-1", "pathrule_hooks-1"]


def test_the_script_goes_on_where_onnxruntime_has_no_wheel(tmp_path):
    user, clone, packages = Sandbox(tmp_path), tmp_path / "clone", tmp_path / "packages"
    write_source(clone, "pathrule_hooks", "1", "Requires-Dist: demo\nRequires-Dist: onnxruntime\n")
    project = '[project]\nname = "pathrule_hooks"\ndynamic = ["version"]\n'
    needs = 'dependencies = ["demo", "onnxruntime>=1"]\n'
    (clone / "pyproject.toml").write_text(BUILD_SYSTEM + project + needs)
    write_wheel(packages, "demo", "1")
    assert installed_by_script(user, clone, packages) == ["demo-1", "pathrule_hooks-1"]


def test_the_scripts_help_installs_nothing(bare):
    shown = bare.run(CHECKOUT / "install.sh", "--offline", "--help").stdout
    assert "run `pathrule install`" in shown and not any(bare.home.iterdir())


@pytest.mark.parametrize(
    ("prefix", "tagged", "is_cached"),
    [
        ("uv/archive-v0/abc", "uv/archive-v0/abc", True),
        ("pipx/abc", "pipx", True),
        ("uv/tools/pathrule-hooks", "uv/tools/pathrule-hooks", False),
    ],
)
def test_installing_from_a_cache_warns(bare, monkeypatch, prefix, tagged, is_cached):
    (bare.folder / prefix).mkdir(parents=True)
    (bare.folder / tagged / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(bare.folder / prefix))
    shown = bare.pathrule("install", "--offline", "--client", "claude-code").stdout
    assert ("uv tool install" in shown) == is_cached and "registered" in shown
