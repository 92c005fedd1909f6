"""Finds secrets in text and masks them. All text passes through here on its way to a store."""
