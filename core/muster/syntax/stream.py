"""The parser's lowest layer: stepping through tokens, and reporting each slip once."""

from muster.syntax.lexer import Damage, Lexer, Token
from muster.syntax.recovery import Recovery
from muster.syntax.slip import Slip
from muster.syntax.tree import Container

MOST_SLIPS = 5000
"""In one element, or outside them all. Past that the text is no document with slips in it."""


class TokenStream:
    def __init__(self, text: str, offset: int, stack: list[Container]) -> None:
        self._text = text
        self._lexer = Lexer(text)
        self._stack = stack
        self._recovery = Recovery(self._lexer, stack)
        self._slips: list[Slip] = []
        self._quiet = False
        """A slip was just reported, and what is wrong next is most likely the same slip."""
        self._malformed = False
        """The enclosing object is known not to be JSON, so bolder guesses are safe."""
        self._adrift = False
        """A bracket was guessed in this element."""
        self._stumbles = 0
        """The slips in this element so far, whether reported or not."""
        self._token: Token
        self._go_to(offset)

    def _at_member(self) -> bool:
        return self._recovery.starts_member(self._token)

    def _go_to(self, offset: int) -> None:
        self._previous: Token | None = None
        self._previous_end = offset
        self._token = self._lexer.token(offset)
        self._slips += self._token.before

    def _advance(self) -> None:
        token = self._token
        if token.slip is not None:
            if not (self._quiet and token.unreadable):
                self._slips.append(token.slip)
            if token.unreadable:
                self._quiet = True
                self._mark(Damage.TOKEN)
            self._stumbles += 1
        self._go_to(token.end)
        self._previous = token
        if self._stumbles > MOST_SLIPS:
            self._give_up()

    def _give_up(self) -> None:
        token, self._stumbles = self._token, 0
        message = "There are too many syntax errors to go on, so the rest of the file is not read."
        self._slips.append(Slip("syntax", message, token.start, token.end))
        self._quiet = True
        self._mark(Damage.BRACKETS)
        self._go_to(len(self._text))

    def _last_token(self) -> Token:
        return self._previous or Token("}", self._previous_end - 1, self._previous_end)

    def _report_at(
        self, token: Token, message: str, damage: Damage = Damage.NONE, fixed: str | None = None
    ) -> None:
        self._report(message, token.start, token.end, fixed)
        self._mark(damage)

    def _report(self, message: str, start: int, end: int, fixed: str | None = None) -> None:
        self._stumbles += 1
        # Once a bracket has been guessed, the rest of the element may only look wrong.
        if not (self._quiet or self._adrift):
            self._slips.append(Slip("syntax", message, start, end, fixed))
        self._quiet = True

    def _mark(self, damage: Damage) -> None:
        if damage == Damage.BRACKETS:
            self._adrift = True
        for container in self._stack if damage == Damage.BRACKETS else self._stack[-1:]:
            container.damage = max(container.damage, damage)
