"""What any part of tagsetc may use. Nothing here knows of tags or corpora."""
