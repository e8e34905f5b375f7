"""`tagsetc open`: a project in the browser. Pages come from the server, over the same functions as the commands."""
