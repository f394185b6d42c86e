"""The types that the later folders pass around: `Question`, `Evidence`, `Ledger`, `Answer` and `Progress`."""
