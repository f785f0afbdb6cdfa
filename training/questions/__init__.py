"""Trains the model that answers the questions of users' own relations."""
