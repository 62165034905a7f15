"""What stops a job, with the reason in the user's words."""


class CannotCheck(Exception):
    """Bad arguments, configuration or paths. Each argument is a line for the user."""


class Refused(Exception):
    """A request that can't be met. The message tells the user why."""


class ConstraintsFailed(CannotCheck):
    """An application's own constraints couldn't be loaded, or one of them raised."""


class RefusedFile(CannotCheck):
    """A job needs a file that the engine would not load."""

    def __init__(self, name: str) -> None:
        super().__init__(f"The engine refuses {name}, so mend its errors first.")


class NothingPublished(CannotCheck):
    """There is no git, and no published copy to compare with."""

    def __init__(self, reason: str) -> None:
        advice = "To publish, run `muster release`, or Mark as Published in VS Code."
        super().__init__(f"{reason} {advice}")


class Interrupted(KeyboardInterrupt):
    """The user stopped a job while it was writing. The message says what became of the files."""
