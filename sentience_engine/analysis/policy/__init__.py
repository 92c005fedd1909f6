"""The analyzers of stored policy codes, whose JSON scripts depend on."""
