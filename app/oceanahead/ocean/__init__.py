"""Plain types. Nothing here knows of files, models or HTTP."""
