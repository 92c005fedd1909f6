"""The models that need no server: a sentence encoder and a ranker of experiences."""
