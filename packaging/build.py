"""Build the wheel or the stand-alone app in dist/, from a clean environment, and run smoke.py on it.

Usage: python packaging/build.py wheel|app
"""

import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from collections.abc import Sequence
from pathlib import Path

import smoke

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
REPOSITORY_DIRECTORY = PACKAGING_DIRECTORY.parent
DIST_DIRECTORY = REPOSITORY_DIRECTORY / "dist"
PYPROJECT = tomllib.loads((REPOSITORY_DIRECTORY / "pyproject.toml").read_text("utf-8"))
VERSION = PYPROJECT["project"]["version"]
IS_WINDOWS = sys.platform == "win32"
EXECUTABLE_SUFFIX = ".exe" if IS_WINDOWS else ""
APP_BUILD_REQUIREMENTS = ("pyinstaller>=6.10,<7", "pillow")


def run_command(*command: object) -> None:
    """Run `command`, and exit if it fails."""
    arguments = [str(argument) for argument in command]
    if exit_code := subprocess.run(arguments).returncode:
        sys.exit(f"{' '.join(arguments)} exited with code {exit_code}.")


def install_wheel(venv_directory: Path, extras: str = "", other_requirements: Sequence[str] = ()) -> Path:
    """Build the wheel and install it in a new virtual environment. Return that environment's scripts directory."""
    scripts_name = "Scripts" if IS_WINDOWS else "bin"
    scripts_directory = venv_directory / scripts_name
    venv.create(venv_directory, symlinks=not IS_WINDOWS)
    pip_command = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    run_command(*pip_command, "wheel", "--no-deps", "--wheel-dir", DIST_DIRECTORY, REPOSITORY_DIRECTORY)
    wheel_path = DIST_DIRECTORY / f"sensetag-{VERSION}-py3-none-any.whl"
    python_path = scripts_directory / f"python{EXECUTABLE_SUFFIX}"
    requirements = (f"{wheel_path}{extras}", *other_requirements)
    run_command(*pip_command, "--python", python_path, "install", "--no-compile", *requirements)
    return scripts_directory


def build_wheel(scratch_directory: Path) -> None:
    """Build the wheel, and test an installation of it."""
    scripts_directory = install_wheel(scratch_directory / "venv")
    smoke.run(scripts_directory / f"sensetag{EXECUTABLE_SUFFIX}")


def package_app(app_directory: Path) -> None:
    """Write this platform's archive or installer of the app."""
    system_name = "macos" if sys.platform == "darwin" else platform.system()
    name = f"sensetag-{VERSION}-{system_name}-{platform.machine()}".lower()
    if sys.platform == "darwin":
        run_command(
            "ditto", "-c", "-k", "--keepParent", DIST_DIRECTORY / "sensetag.app", DIST_DIRECTORY / f"{name}.zip"
        )
    elif sys.platform == "linux":
        for path in (PACKAGING_DIRECTORY / "linux").iterdir():
            shutil.copy(path, app_directory)
        shutil.copy(REPOSITORY_DIRECTORY / "resources/icon.svg", app_directory)
        shutil.make_archive(str(DIST_DIRECTORY / name), "gztar", DIST_DIRECTORY, app_directory.name)
    elif iscc_path := shutil.which("iscc"):
        script_path = PACKAGING_DIRECTORY / "windows/sensetag.iss"
        run_command(iscc_path, "/Q", f"/DVersion={VERSION}", f"/O{DIST_DIRECTORY}", f"/F{name}-setup", script_path)
    else:
        print("Inno Setup's iscc is not on PATH; writing a zip file instead of an installer.")
        shutil.make_archive(str(DIST_DIRECTORY / name), "zip", DIST_DIRECTORY, app_directory.name)
    output_paths = [str(path) for path in DIST_DIRECTORY.glob(f"{name}*")]
    print(f"Wrote {', '.join(output_paths)}")


def build_app(scratch_directory: Path) -> None:
    """Build the app with PyInstaller, test it, and package it."""
    venv_directory = scratch_directory / "venv"
    scripts_directory = install_wheel(venv_directory, "[cas]", APP_BUILD_REQUIREMENTS)
    pyinstaller_path = scripts_directory / f"pyinstaller{EXECUTABLE_SUFFIX}"
    path_options = ("--workpath", scratch_directory / "work", "--distpath", DIST_DIRECTORY)
    run_command(pyinstaller_path, "-y", "--log-level=WARN", *path_options, PACKAGING_DIRECTORY / "sensetag.spec")
    # The app must not depend on the environment that it was built from.
    shutil.rmtree(venv_directory)
    if sys.platform == "darwin":
        app_directory = DIST_DIRECTORY / "sensetag.app/Contents/MacOS"
    else:
        app_directory = DIST_DIRECTORY / "sensetag"
    smoke.run(app_directory / f"sensetag{EXECUTABLE_SUFFIX}", app=True)
    package_app(app_directory)


def main() -> None:
    """Build the target named on the command line."""
    with tempfile.TemporaryDirectory() as scratch_directory:
        match sys.argv[1:]:
            case ["wheel"]:
                build_wheel(Path(scratch_directory))
            case ["app"]:
                build_app(Path(scratch_directory))
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
