"""The application icon, in the format each system wants."""

from PIL import Image, ImageQt
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from build_scripts.dev import ROOT
from build_scripts.installers.tools import BUILD, emptied

DRAWING = ROOT / "resources/foldwise_resources/icons/foldwise.svg"
ICONS = BUILD / "icons"


def draw_icons() -> None:
    reader = QImageReader(str(DRAWING))
    reader.setScaledSize(QSize(1024, 1024))
    image: Image.Image = ImageQt.fromqimage(reader.read())
    emptied(ICONS)
    for ending in ("ico", "icns"):
        image.save(ICONS / f"foldwise.{ending}")
