"""How many passages go to the extractor at once."""

SMALLEST = 4
MOST_CRASHES = 5  # in a row


class BatchSize:
    """Follows the extractor's speed, so that a batch takes about `seconds`."""

    def __init__(self, seconds: float, largest: int, first: int = SMALLEST) -> None:
        self._seconds, self._largest = seconds, largest
        self.passages = first

    def note(self, passages: int, seconds: float) -> None:
        """Goes half-way to the size that this batch suggests, since passages differ in cost."""
        fitting = round(self._seconds * passages / max(seconds, 1e-6))
        self.passages = max(SMALLEST, min((self.passages + fitting) // 2, self._largest))
