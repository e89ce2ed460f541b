"""Decodes a picture file into an array."""

from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage, QImageReader

from marchland.arrays import Array
from marchland.errors import MarchlandError

_DEEP_FORMATS = QImage.Format.Format_Grayscale16, QImage.Format.Format_RGBX64, QImage.Format.Format_RGBA64


def read_image(path: Path) -> QImage:
    """The format is told by content, and a photograph is turned upright."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise MarchlandError(f"it cannot be read: {error.strerror}", path) from None
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    size = reader.size()
    if size.width() * size.height() * 4 > QImageReader.allocationLimit() << 20:
        raise MarchlandError(
            f"the picture is too large, at {size.width():,} × {size.height():,} pixels", path
        )
    image = reader.read()
    if image.isNull():
        raise MarchlandError(f"it cannot be read as a picture: {reader.errorString().lower()}", path)
    return image


def pixels_of(image: QImage) -> Array:
    """Shape (rows, columns, 4): RGBA as 8 bits, or as 16 where the picture has them, as heightmaps do."""
    deep = image.format() in _DEEP_FORMATS
    image = image.convertToFormat(QImage.Format.Format_RGBA64 if deep else QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(image.constBits(), np.uint16 if deep else np.uint8)
    return pixels.reshape(image.height(), image.width(), 4).copy()
