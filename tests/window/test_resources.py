from pathlib import Path

from PySide6.QtCore import QFile

from glinet_desktop.ui import resources_rc  # noqa: F401


def test_the_compiled_resources_are_up_to_date():
    root = Path(__file__).parents[2]
    for path in (path for path in (root / "assets").rglob("*") if path.is_file()):
        compiled = QFile(f":/{path.relative_to(root).as_posix()}")
        assert compiled.open(QFile.OpenModeFlag.ReadOnly), f"{path.name} is not in resources.qrc"
        assert compiled.readAll().data() == path.read_bytes(), "compile resources.qrc: see docs/architecture.md"
