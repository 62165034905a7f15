class CannotCheck(Exception):
    """Bad arguments, configuration or paths. Each argument is a line for the user."""
