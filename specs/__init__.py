"""The bundled specs and mappings, and a small example corpus."""
