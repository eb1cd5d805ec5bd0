"""The one table behind menus, buttons, keys and the key list. Each panel connects the actions that it serves."""

from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from glinet_desktop.ui.theme import icon


class Needs(Enum):
    """When a command can be given at all."""

    NOTHING = auto()
    WORKLIST = auto()
    """The Studies page."""
    STUDY = auto()
    """The Review or the Report page: the study is in view."""
    CHANGE = auto()
    """The same, and it is neither signed nor read-only."""
    PICTURE = auto()
    """The Review page."""
    EDIT = auto()
    """The same, and the study can be changed."""


class Command(NamedTuple):
    name: str
    text: str
    keys: str = ""
    """Separated by spaces."""
    needs: Needs = Needs.NOTHING
    icon: str = ""
    checkable: bool = False
    repeats: bool = False
    """Whether holding the key repeats it. It must not for decisions."""


SEPARATOR = None
LABELS = [f"label_{number}" for number in range(1, 10)]
_WORKLIST, _STUDY, _CHANGE, _PICTURE, _EDIT = Needs.WORKLIST, Needs.STUDY, Needs.CHANGE, Needs.PICTURE, Needs.EDIT
MENUS: dict[str, list[Command | None]] = {
    "&File": [
        Command("open", "Open files…", "Ctrl+O", icon="open"),
        Command("open_folder", "Open folder…", "Ctrl+Shift+O", icon="open"),
        Command("join", "Open split recording as one…"),
        Command("retrieve", "Get from PACS…", "Ctrl+G", icon="fetch"),
        Command("import", "Import a study file…"),
        SEPARATOR,
        Command("search", "Search studies", "Ctrl+F"),
        Command("join_studies", "Join selected studies…", "", _WORKLIST, "merge"),
        Command("export_tables", "Export their tables…", "", _WORKLIST, "report"),
        Command("delete", "Delete selected studies…", "Ctrl+Del", _WORKLIST, "remove"),
        SEPARATOR,
        Command("reviewer", "Change reviewer…", icon="person"),
        Command("unit", "Unit and PACS…"),
        Command("vocabulary", "Edit the vocabulary…"),
        SEPARATOR,
        Command("quit", "Quit", "Ctrl+Q"),
    ],
    "&Study": [
        Command("details", "Patient and procedure…", "Ctrl+I", _CHANGE, "edit"),
        Command("add", "Add files…", "", _CHANGE),
        Command("move", "Move selected files to another study…", "", _EDIT),
        Command("relink", "Find moved files…", "", _STUDY),
        Command("copy_study", "Save a copy, as a backup or for a colleague…", "", _STUDY),
        SEPARATOR,
        Command("sign", "Sign…", "Ctrl+S", _CHANGE, "sign"),
        Command("amend", "Amend…", "", _STUDY, "edit"),
        Command("audit", "Audit trail", "", _STUDY, "history"),
        SEPARATOR,
        Command("export", "Export PDF…", "Ctrl+E", _STUDY, "report"),
        Command("export_more", "Other exports…", "Ctrl+Shift+E", _STUDY, "open"),
        Command("copy_text", "Copy as text", "Ctrl+Shift+C", _STUDY, "copy"),
        Command("print", "Print…", "Ctrl+P", _STUDY, "print"),
        Command("send", "Send to PACS…", "", _STUDY, "send"),
        SEPARATOR,
        Command("cancel", "Cancel analysis"),
        Command("resume", "Resume analysis"),
    ],
    "&Review": [
        Command("undo", "Undo", "Ctrl+Z", _CHANGE, "undo"),
        Command("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", _CHANGE, "redo"),
        SEPARATOR,
        Command("next_event", "Next event", "Down", _PICTURE, "down", repeats=True),
        Command("previous_event", "Previous event", "Up", _PICTURE, "up", repeats=True),
        Command("confirm", "Confirm", "Return Enter", _EDIT, "confirm"),
        Command("dismiss", "Not a lesion", "X", _EDIT, "dismiss"),
        Command("same", "Same as…", "S", _EDIT, "merge"),
        Command("relabel", "Label as…", "T", _EDIT, "label"),
        Command("flag", "Flag this frame", "F", _EDIT, "flag"),
        SEPARATOR,
        Command("fields", "Fill in the finding", "E", _EDIT),
        Command("note", "Write a note", "N", _EDIT),
        Command("picture", "Use this frame as its picture", "U", _EDIT, "photo"),
        Command("box", "Draw a box", "B", _EDIT, "box"),
        Command("arrow", "Draw an arrow", "W", _EDIT, "arrow"),
        Command("erase", "Erase this frame's drawings", "Shift+Del", _EDIT),
        Command("remove", "Take back the decision", "Del", _EDIT, "remove"),
        SEPARATOR,
        Command("photo", "Capture a photo…", "C", _EDIT, "photo"),
        Command("mark", "Mark a landmark…", "M", _EDIT, "mark"),
    ],
    "&Label": [Command(name, f"Term {name[-1]}", name[-1], _EDIT) for name in LABELS],
    "&Playback": [
        Command("play", "Play or pause", "Space", _PICTURE, "play"),
        Command("reverse", "Play in reverse; again for faster", "J", _PICTURE, "reverse"),
        Command("stop", "Stop", "K", _PICTURE, "stop"),
        Command("onward", "Play forward; again for faster", "L", _PICTURE),
        Command("slower", "Slower", "[", _PICTURE, "slower"),
        Command("faster", "Faster", "]", _PICTURE, "faster"),
        SEPARATOR,
        Command("loop", "Loop each event", "R", _PICTURE, "loop", checkable=True),
        Command("flagged_only", "Flagged stretches only", "Shift+F", _PICTURE, checkable=True),
        Command("withdrawal_only", "Withdrawal only", "Shift+W", _PICTURE, checkable=True),
        Command("skip_poor", "Skip poor views", "Shift+P", _PICTURE, checkable=True),
        SEPARATOR,
        Command("back", "Previous frame or picture", "Left", _PICTURE, "back", repeats=True),
        Command("forward", "Next frame or picture", "Right", _PICTURE, "forward", repeats=True),
        Command("back_1s", "Back 1 second", "Shift+Left", _PICTURE, repeats=True),
        Command("forward_1s", "Forward 1 second", "Shift+Right", _PICTURE, repeats=True),
        Command("back_10s", "Back 10 seconds", "Ctrl+Left", _PICTURE, repeats=True),
        Command("forward_10s", "Forward 10 seconds", "Ctrl+Right", _PICTURE, repeats=True),
    ],
    "&View": [
        Command("studies_page", "Studies", "Ctrl+1", checkable=True),
        Command("review_page", "Review", "Ctrl+2", checkable=True),
        Command("report_page", "Report", "Ctrl+3", checkable=True),
        Command("train_page", "Train", "Ctrl+4", checkable=True),
        Command("procedure", "Events or procedure", "P", _PICTURE),
        SEPARATOR,
        Command("overlay", "Show overlay", "H", _PICTURE, "eye", checkable=True),
        Command("heat_map", "Heat map", "A", _PICTURE, checkable=True),
        Command("side_by_side", "Original beside the overlay", "O", _PICTURE, "split", checkable=True),
        Command("zoom_in", "Zoom in", "Ctrl++ Ctrl+=", _PICTURE, repeats=True),
        Command("zoom_out", "Zoom out", "Ctrl+-", _PICTURE, repeats=True),
        Command("fit", "Fit to window", "Ctrl+0", _PICTURE, "fit"),
        Command("full_screen", "Full screen", "F11", _PICTURE, "expand", checkable=True),
        SEPARATOR,
        Command("by_score", "Events by score", "", _PICTURE, checkable=True),
        Command("more_sensitive", "Flag more", ".", _EDIT),
        Command("less_sensitive", "Flag fewer", ",", _EDIT),
        Command("timeline_in", "Zoom the timeline in", "+ =", _PICTURE, "plus", repeats=True),
        Command("timeline_out", "Zoom the timeline out", "-", _PICTURE, "minus", repeats=True),
        SEPARATOR,
        Command("grid", "Pictures as a large grid", "G", _PICTURE, "grid", checkable=True),
        Command("select_next", "Select the next picture too", "Shift+Down", _PICTURE, repeats=True),
        Command("select_all", "Select all pictures", "Ctrl+A", _PICTURE),
    ],
    "&Help": [
        Command("keys", "Keys", "?"),
        Command("demo", "Open the synthetic demo", icon="play"),
        Command("menu_entry", "Add to the system's menu"),
        Command("about", "About"),
    ],
}
COMMANDS = {command.name: command for commands in MENUS.values() for command in commands if command}


class Actions(dict[str, QAction]):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__()
        self.menus: dict[str, QMenu] = {}
        self._groups = {needs: QActionGroup(window) for needs in Needs}
        for group in self._groups.values():
            group.setExclusive(False)
        for title, commands in MENUS.items():
            menu = self.menus[title] = window.menuBar().addMenu(title)
            for command in commands:
                if command is SEPARATOR:
                    menu.addSeparator()
                    continue
                action = self[command.name] = self._groups[command.needs].addAction(menu.addAction(command.text))
                action.setCheckable(command.checkable)
                action.setAutoRepeat(command.repeats)
                if command.icon:
                    action.setIcon(icon(command.icon))
        window.addActions(list(self.values()))  # the keys work without the menu bar too
        self.assign_keys({})

    def allow(self, met: set[Needs]) -> None:
        for needs, group in self._groups.items():
            group.setEnabled(needs in met or needs is Needs.NOTHING)

    def enable(self, **conditions: object) -> None:
        for name, condition in conditions.items():
            self[name].setEnabled(bool(condition))

    def assign_keys(self, own: dict[str, str]) -> None:
        """The user's own keys, such as a foot pedal's, come first and are taken from any other command."""
        taken = [QKeySequence(key) for key in own.values()]
        for name, action in self.items():
            keys = [key for key in map(QKeySequence, COMMANDS[name].keys.split()) if key not in taken]
            action.setShortcuts([QKeySequence(own[name]), *keys] if name in own else keys)
            action.setToolTip(with_key(action))


def key_name(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def with_key(action: QAction, text: str = "") -> str:
    return (text or action.text()) + (f" ({key})" if (key := key_name(action)) else "")
