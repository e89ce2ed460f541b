"""One file per panel. A panel shows the session and sends it edits; it keeps no copy of the truth."""
