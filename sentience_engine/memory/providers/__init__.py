"""What summarises and ranks: the embedded models, or a language model that the user opted into."""
