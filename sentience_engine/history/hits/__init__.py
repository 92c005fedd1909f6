"""Finds the hits of a search, in the records and in the conversations, and ranks them."""
