class CannotCheck(Exception):
    """Bad arguments or configuration, or an unreadable path. The message is for the user."""
