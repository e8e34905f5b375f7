"""A linear-chain CRF over hashed features, for any labels."""
