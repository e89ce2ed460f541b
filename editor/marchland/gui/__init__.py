"""The window: canvas, tools, panels and one table of actions."""
