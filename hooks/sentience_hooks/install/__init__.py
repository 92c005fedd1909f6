"""Adds Sentience to an agent's settings, and takes it out again."""
