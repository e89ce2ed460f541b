"""The document as data. Every value here is an unchanging snapshot; `edits` makes new ones."""
