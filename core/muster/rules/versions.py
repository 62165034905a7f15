"""Rules on a catalogue's version. `versions.baseline` checks them."""

from muster.rules.rule import WRONG, Rule

VERSION_NOT_BUMPED = Rule(
    "version-not-bumped",
    WRONG,
    "The catalogue differs from what was published under the same version, so saved lists can't "
    "tell that it has changed.",
    "Give it a new version. `muster diff` shows what changed.",
)
NO_BASELINE = Rule(
    "no-baseline",
    WRONG,
    "This is a shallow git clone, which hides the history that the version check needs.",
    "Run the `git fetch` in the message, or have CI fetch the whole history.",
)
