"""The command line: one small module per command, each with `SUMMARY`, `configure` and `run`."""
