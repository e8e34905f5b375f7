"""The compiled tagset, which every output and every check reads."""
