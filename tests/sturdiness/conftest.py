from tests.support.no_freeciv import data_folder  # noqa: F401
