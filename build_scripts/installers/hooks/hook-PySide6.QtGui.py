"""Keeps only the Qt plug-ins in use, before the libraries of the others (GTK, QML) are pulled in."""

from pathlib import Path

from PyInstaller.utils.hooks import qt  # type: ignore[import-not-found, import-untyped, unused-ignore]

PLATFORMS = {"qwindows", "qcocoa", "qxcb", "qoffscreen"}
IMAGES = {"qsvg", "qsvgicon", "qico", "qjpeg", "qtiff"}
DESKTOP = {"qxdgdesktopportal", "composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"}

hiddenimports, plugins, datas = qt.add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in plugins
    if Path(source).stem.removeprefix("lib") in PLATFORMS | IMAGES | DESKTOP
]
