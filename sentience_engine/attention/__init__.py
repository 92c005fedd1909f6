"""What needs the person: alerts, budgets, the inbox, the digest and the status line."""
