"""The part of the add-on that runs inside Anki's window: hooks, dialogs and background work."""
