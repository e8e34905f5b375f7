"""What several formats share: bytes, cells, lines of tokens and XML."""
