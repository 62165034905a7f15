"""The parser's lowest layer: stepping through tokens, reporting each slip once, and giving up.

Reading in Python is slow, and a file of junk could keep it busy for a minute. So the parser counts
its effort, in tokens, and stops at a limit that a real file with many slips stays below. Effort
depends on the text alone, so a parse that reuses an earlier one stops where a fresh one would.
"""

from muster.syntax.lexer import Damage, Lexer, Slip, Token
from muster.syntax.recovery import Recovery
from muster.syntax.tree import Container

MOST_EFFORT = 200_000
"""For all of a text. A faulty key in each of 2,000 units takes about four fifths of it."""
MOST_EFFORT_IN_ONE = 50_000
"""For one item of a top-level array, and for all that lies outside those."""
MOST_ITEMS = 2_500
"""In one array or object."""
_SLIP_EFFORT = 30


class TokenStream:
    def __init__(self, text: str, offset: int, stack: list[Container]) -> None:
        self._text = text
        self._lexer = Lexer(text)
        self._stack = stack
        """The containers that are open, from the outermost in."""
        self._recovery = Recovery(self._lexer, stack)
        self._slips: list[Slip] = []
        self._quiet = False
        """A slip was just reported, and what is wrong next is most likely the same slip."""
        self._malformed = False
        """The enclosing object is known not to be JSON, so bolder guesses are safe."""
        self._guessed_bracket = False
        """Whether a bracket was guessed in the current top-level item, or outside those items."""
        self._stopped = False
        self._token: Token
        self._go_to(offset)

    def _at_member(self) -> bool:
        return self._recovery.starts_member(self._token)

    def _go_to(self, offset: int) -> None:
        self._previous: Token | None = None
        self._previous_end = offset
        self._token = self._lexer.token(offset)
        if before := self._token.before:
            self._slips += before
            self._lexer.effort += len(before) * _SLIP_EFFORT // 6

    def _advance(self) -> None:
        token = self._token
        if token.slip is not None:
            if not (self._quiet and token.unreadable):
                self._slips.append(token.slip)
            if token.unreadable:
                self._quiet = True
                self._mark(Damage.TOKEN)
            self._lexer.effort += _SLIP_EFFORT
        self._go_to(token.end)
        self._previous = token
        self._lexer.effort += 1
        if self._lexer.effort > MOST_EFFORT_IN_ONE:
            self._stop()

    def _stop(self) -> None:
        """Leave the rest of the text unread."""
        if not self._stopped and self._token.start < len(self._text):
            self._slips.append(Slip("stopped", "", self._token.start, self._token.start + 1))
            self._stopped = self._quiet = True
            self._go_to(len(self._text))

    def _report_at(
        self, token: Token, message: str, damage: Damage = Damage.NONE, fixed: str | None = None
    ) -> None:
        self._report(message, token.start, token.end, fixed)
        self._mark(damage)

    def _report(self, message: str, start: int, end: int, fixed: str | None = None) -> None:
        self._lexer.effort += _SLIP_EFFORT
        # Once a bracket has been guessed, the rest of the item may only look wrong.
        if not (self._quiet or self._guessed_bracket or self._stopped):
            self._slips.append(Slip("syntax", message, start, end, fixed))
        self._quiet = True

    def _mark(self, damage: Damage) -> None:
        if damage == Damage.BRACKETS:
            self._guessed_bracket = True
        for container in self._stack if damage == Damage.BRACKETS else self._stack[-1:]:
            container.damage = max(container.damage, damage)
