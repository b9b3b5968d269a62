# The PyInstaller specification: a console executable and a windowed one in one directory. Run it through build.py.

import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

PACKAGING_DIRECTORY = Path(SPECPATH)
ICON_DIRECTORY = Path(workpath) / "icons"
ICON_PATH_BY_PLATFORM = {"win32": str(ICON_DIRECTORY / "sensetag.ico"), "darwin": str(ICON_DIRECTORY / "sensetag.icns")}
PROJECT_TYPE_IDENTIFIER = "org.sensetag.project"
EXCLUDED_MODULES = [
    *("onnxruntime", "tokenizers", "huggingface_hub", "spacy"),
    *("PIL", "tkinter", "setuptools", "pkg_resources", "pip", "pygments", "readline"),
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Test", "UiTools")),
]
# The graphics drivers of a newer Linux distribution need that distribution's own C++ library.
EXCLUDED_FILE_PATTERN = re.compile(r"^libstdc\+\+|^libgcc_s|PySide6/(Qt/)?translations/|opengl32sw|direct_url\.json")

svg_path = PACKAGING_DIRECTORY.parent / "resources/icon.svg"
subprocess.run([sys.executable, PACKAGING_DIRECTORY / "icons.py", svg_path, ICON_DIRECTORY], check=True)
icon_path = ICON_PATH_BY_PLATFORM.get(sys.platform)

data_files = []
for package in ("sensetag", "cassis", "chardet", "langcodes", "wn"):
    data_files += collect_data_files(package)
# The metadata supplies --version and the libraries' licences.
data_files += copy_metadata("sensetag", recursive=True)
data_files += copy_metadata("dkpro-cassis", recursive=True)

analysis = Analysis(
    [str(PACKAGING_DIRECTORY / "app.py")],
    # Bundle both packages in full, including any module that no import statement reaches from app.py.
    hiddenimports=collect_submodules("sensetag") + collect_submodules("chardet"),
    datas=data_files,
    hookspath=[str(PACKAGING_DIRECTORY / "hooks")],
    excludes=EXCLUDED_MODULES,
)

bundled_files = []
for entry in analysis.binaries + analysis.datas:
    destination_path = Path(entry[0]).as_posix()
    if not EXCLUDED_FILE_PATTERN.search(destination_path):
        bundled_files.append(entry)

module_archive = PYZ(analysis.pure)
executables = [
    EXE(module_archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon_path, upx=False)
    for name, console in (("sensetag-window", False), ("sensetag", True))
]
app_directory = COLLECT(*executables, bundled_files, name="sensetag", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        app_directory,
        name="sensetag.app",
        icon=icon_path,
        bundle_identifier="org.sensetag.sensetag",
        version=version("sensetag"),
        info_plist={
            # PyInstaller would take these two values from the console program.
            "CFBundleExecutable": "sensetag-window",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "sensetag project",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": "sensetag.icns",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [PROJECT_TYPE_IDENTIFIER],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT_TYPE_IDENTIFIER,
                    "UTTypeDescription": "sensetag project",
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {
                        "public.filename-extension": ["sensetag"],
                        "public.mime-type": ["application/x-sensetag"],
                    },
                }
            ],
        },
    )
