"""Rules on a catalogue's version. `versions.baseline` checks them."""

from muster.rules.rule import WRONG, Rule

VERSION_NOT_BUMPED = Rule(
    "version-not-bumped",
    WRONG,
    "The catalogue differs from what was published under the same version, so saved lists can't "
    "tell that it has changed. It is a hint where git's history can't tell whether the other "
    "content was ever published.",
    "Give it a new version, as `muster bump` does. `muster diff` shows what changed.",
)
NO_BASELINE = Rule(
    "no-baseline",
    WRONG,
    "The history that the version check needs can't be read, as in a shallow or partial git clone.",
    "The message gives the reason and the remedy. In CI, fetch the whole history.",
)
