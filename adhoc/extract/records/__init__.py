"""The parts of a record: its labels, its values, and the company that it is about."""
