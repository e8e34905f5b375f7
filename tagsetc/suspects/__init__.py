"""Legal tags that are probably wrong."""
