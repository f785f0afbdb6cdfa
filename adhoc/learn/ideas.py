"""What holds our way of learning back from drifting. Each can be left out, to measure it."""

from enum import Flag, auto


class Ideas(Flag):
    TYPES = auto()
    """A value is of the sort that its column's seeds are."""
    USAGE = auto()
    """And it stands among the words that they do."""
    AGREEMENT = auto()
    """A pattern is kept if it gives known values their known partners."""
    SHAPE = auto()
    """A value keeps to one partner, if the seeds' values do."""
    ANCHORS = auto()
    """A pattern without a telling word counts only next to a trusted value."""
    SVM = auto()
    """And only in a sentence like those that hold the seeds."""


ALL_IDEAS = ~Ideas(0)
