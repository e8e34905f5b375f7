"""Mappings between tagsets: compiled, checked, composed, applied and learned."""
