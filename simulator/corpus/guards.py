"""What keeps someone else's log harmless once it is in a spreadsheet, a report or an export."""

from pathlib import Path

FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def inert(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet could take it for a formula."""
    return f"'{text}" if _is_formula(text) else text


def restored(cell: str) -> str:
    """The text that `inert` made this cell from."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell


def _is_formula(text: str) -> bool:
    text = text.lstrip("'")  # so that an apostrophe of the text's own is never taken for ours
    return text.lstrip().startswith(FORMULA_SIGNS) or text.startswith(("\t", "\r", "\n"))


def confined(path: Path, folder: Path) -> Path | None:
    """The file that a path leads to, links followed, if it is a plain file inside the folder."""
    try:
        path = path.resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except OSError, ValueError, RuntimeError:  # a name no file can have, or a loop of links
        return None
