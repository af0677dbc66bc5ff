"""Plain types and physics. Nothing here knows of files, models or HTTP."""
