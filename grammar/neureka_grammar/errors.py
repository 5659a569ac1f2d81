"""Errors that point at a place in the text."""

_CONTEXT = 60


class ParseError(ValueError):
    """The text is not an expression."""

    def __init__(self, reason: str, text: str, position: int) -> None:
        super().__init__(reason, text, position)
        self.reason, self.text, self.position = reason, text, position

    def __str__(self) -> str:
        return point_at(self.reason, self.text, self.position)


def point_at(reason: str, text: str, position: int) -> str:
    """The reason, then the offending line with a caret under `position`."""
    start = text.rfind("\n", 0, position) + 1
    line = text[start:].partition("\n")[0]
    column = position - start
    first = max(0, column - _CONTEXT)
    excerpt = "".join(c if c.isprintable() else " " for c in line[first : column + _CONTEXT])
    line_number = text.count("\n", 0, position) + 1
    place = f"line {line_number}, column {column + 1}" if "\n" in text else f"column {column + 1}"
    return f"{reason} ({place})\n    {excerpt}\n    {' ' * (column - first)}^"
