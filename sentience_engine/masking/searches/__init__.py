"""Each search takes a text and the hints found in it, and gives the secrets of one sort."""
