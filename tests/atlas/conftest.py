import pytest

from marchland.atlas.fonts import load_fonts


@pytest.fixture(autouse=True)
def _fonts(qapp):
    load_fonts()
