"""One folder for each coding agent, which translates its logs and hooks into the model."""
