"""Why a session cost what it did, and what would have cost less."""
