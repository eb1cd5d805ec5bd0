"""The one table behind menus, buttons, keys and the key list. Each panel connects the actions that it serves."""

from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow

from glinet_desktop.ui.theme import icon


class Command(NamedTuple):
    name: str
    text: str
    keys: tuple[str, ...] = ()
    icon: str = ""
    checkable: bool = False
    repeats: bool = False
    """Whether holding the key repeats it. It must not for decisions."""


SEPARATOR = None
MENUS: dict[str, list[Command | None]] = {
    "&File": [
        Command("open", "Open files…", ("Ctrl+O",), "open"),
        Command("open_folder", "Open folder…", ("Ctrl+Shift+O",), "open"),
        Command("join", "Open split recording as one…"),
        Command("add", "Add files to this study…"),
        SEPARATOR,
        Command("details", "Patient and procedure…", ("Ctrl+I",), "edit"),
        Command("export", "Export PDF…", ("Ctrl+E",), "report"),
        SEPARATOR,
        Command("quit", "Quit", ("Ctrl+Q",)),
    ],
    "&Review": [
        Command("undo", "Undo", ("Ctrl+Z",)),
        Command("redo", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y")),
        SEPARATOR,
        Command("next_event", "Next event", ("Down",), "down", repeats=True),
        Command("previous_event", "Previous event", ("Up",), "up", repeats=True),
        Command("confirm", "Confirm", ("Return", "Enter"), "confirm"),
        Command("dismiss", "Not a lesion", ("X",), "dismiss"),
        Command("flag", "Flag this frame", ("F",), "flag"),
        Command("note", "Write a note", ("N",)),
        Command("remove", "Remove finding", ("Del",), "remove"),
        SEPARATOR,
        Command("cancel", "Cancel analysis"),
        Command("resume", "Resume analysis"),
    ],
    "&Playback": [
        Command("play", "Play or pause", ("Space",), "play"),
        Command("slower", "Slower", ("[",), "slower"),
        Command("faster", "Faster", ("]",), "faster"),
        SEPARATOR,
        Command("back", "Previous frame or picture", ("Left",), "back", repeats=True),
        Command("forward", "Next frame or picture", ("Right",), "forward", repeats=True),
        Command("back_1s", "Back 1 second", ("Shift+Left",), repeats=True),
        Command("forward_1s", "Forward 1 second", ("Shift+Right",), repeats=True),
        Command("back_10s", "Back 10 seconds", ("Ctrl+Left",), repeats=True),
        Command("forward_10s", "Forward 10 seconds", ("Ctrl+Right",), repeats=True),
    ],
    "&View": [
        Command("overlay", "Show overlay", ("H",), "eye", checkable=True),
        Command("heat_map", "Heat map", ("A",), checkable=True),
        SEPARATOR,
        Command("zoom_in", "Zoom in", ("Ctrl++", "Ctrl+="), repeats=True),
        Command("zoom_out", "Zoom out", ("Ctrl+-",), repeats=True),
        Command("fit", "Fit to window", ("Ctrl+0",), "fit"),
        Command("full_screen", "Full screen", ("F11",)),
    ],
    "&Help": [
        Command("keys", "Keys", ("?",)),
        Command("demo", "Open the synthetic demo", icon="play"),
        Command("about", "About"),
    ],
}

Actions = dict[str, QAction]


def build_actions(window: QMainWindow) -> Actions:
    actions = {}
    for title, commands in MENUS.items():
        menu = window.menuBar().addMenu(title)
        for command in commands:
            if command is SEPARATOR:
                menu.addSeparator()
                continue
            action = actions[command.name] = menu.addAction(command.text)
            action.setShortcuts([QKeySequence(key) for key in command.keys])
            action.setCheckable(command.checkable)
            action.setAutoRepeat(command.repeats)
            if command.icon:
                action.setIcon(icon(command.icon))
            if command.keys:
                action.setToolTip(f"{command.text} ({key_name(action)})")
    return actions


def key_name(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")
