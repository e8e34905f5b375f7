"""The grammar of the tagset language, and its highlighting for editors."""
