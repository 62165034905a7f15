"""The parser's middle layer: brackets and commas, whether right, lost or stray."""

from muster.syntax.lexer import END, LITERAL, STRING, WORD, Damage, Slip, Token
from muster.syntax.recovery import closer_of
from muster.syntax.scanner import DEEPEST
from muster.syntax.stream import TokenStream
from muster.syntax.tree import ANYTHING, Array, Container, Object, Shape
from muster.wording import quote

SCALARS = (STRING, LITERAL, WORD)
VALUES = (*SCALARS, "{", "[")
_UNEXPECTED_EFFORT = 12
"""For each part of a container that the reader has no use for, so that junk is soon left."""


class Punctuation(TokenStream):
    def _open(self, node: Container, bracket: str) -> Token:
        """Enter a container, whose opening bracket may be wrong or lost. Gives its first token."""
        opener = self._token
        self._stack.append(node)
        if opener.kind == bracket:
            self._advance()
        elif self._recovery.is_brace_for_bracket(opener):
            self._report_at(opener, "A [ belongs here, not a {.", Damage.BRACKETS, "[")
            self._advance()
        elif opener.kind == "[":
            self._report_at(opener, "A { belongs here, not a [.", Damage.BRACKETS, "{")
            self._advance()
        else:
            self._report_at(opener, f"A {bracket} is missing before this.", Damage.BRACKETS)
        return opener

    def _closes(self, node: Container, opener: Token) -> bool:
        """Pass over stray closing brackets; then say whether the container ends here."""
        while (token := self._token).kind in ("}", "]"):
            matches = token.kind == closer_of(node)
            if matches and not self._recovery.closes_early(token):
                node.end, node.closed = token.end, True
                self._advance()
                return True
            if not matches and not self._recovery.is_stray(token):
                break
            self._skip_stray()
            if self._token.kind == ",":
                self._advance()
        if self._stopped:
            node.end, node.damage = len(self._text), max(node.damage, Damage.CUT_SHORT)
            return True
        if self._token.kind in ("}", "]", END):
            self._unclosed(node, opener)
            return True
        return False

    def _ends_object(self, token: Token, shape: Shape) -> bool:
        """Whether a token where a key belongs shows that the object has lost its `}`."""
        if token.kind == "{":
            return any(isinstance(container, Array) for container in self._stack)
        return (
            self._guessed_bracket
            and self._quiet
            and not shape.knows(token.value)
            and self._recovery.key_belongs_outside(token)
            and self._at_member()
        )

    def _at_item(self, node: Array, opener: Token, shape: Shape) -> bool:
        """Pass over stray tokens; then say whether an item follows, or else the array ends."""
        while not self._closes(node, opener):
            token = self._token
            if token.kind not in VALUES:
                self._skip_stray()
                continue
            if token.kind == "{":
                ends = self._malformed and self._recovery.object_belongs_outside(token, shape)
            else:
                ends = self._at_member() and (
                    self._recovery.key_ends_array(token, shape) or len(self._stack) >= DEEPEST
                )
            if ends:
                self._unclosed(node, opener)
            return not ends
        return False

    def _unclosed(self, node: Container, opener: Token) -> None:
        node.end = self._token.start
        self._report_at(
            opener, f"What starts here has no closing {closer_of(node)}.", Damage.BRACKETS
        )

    def _separator(self) -> None:
        """Take the comma after a member or an item, or report that it is missing."""
        self._take_for(",")
        token, container = self._token, self._stack[-1]
        if container.shape is ANYTHING:
            self._lexer.effort += _UNEXPECTED_EFFORT
        if token.kind == ",":
            self._advance()
            closes = self._token.kind == closer_of(container)
            if closes and not self._quiet and not self._recovery.closes_early(self._token):
                message = "JSON allows no trailing comma; remove this one."
                self._slips.append(Slip("syntax", message, token.start, token.end, "", True))
        elif token.kind in VALUES and not token.unreadable and not self._quiet:
            # Where a key and a value meet, a bracket is missing, and that is reported instead.
            endings = ",", closer_of(container)
            if token.kind in ("{", "[") and self._lexer.token(token.end).kind in endings:
                self._skip_stray()
                self._separator()
            elif self._at_member() == isinstance(container, Object):
                last = self._previous or Token("}", self._previous_end - 1, self._previous_end)
                fixed = self._text[last.start : last.end] + ","
                self._report_at(last, "A comma is missing after this.", Damage.NONE, fixed)
                self._quiet = False
            elif isinstance(container, Object) and token.kind != "{":
                self._report_at(token, "A comma or } belongs before this.", Damage.TOKEN)

    def _take_for(self, mark: str) -> None:
        """Read a `;` or `=` as the mark that belongs in its place."""
        token = self._token
        if token.kind == WORD and token.value in (";", "="):
            message = f"JSON takes {quote(mark)} here, not {quote(str(token.value))}."
            slip = Slip("syntax", message, token.start, token.end, mark)
            self._token = Token(mark, token.start, token.end, slip=slip)

    def _skip_stray(self) -> None:
        token = self._token
        if token.slip is None:
            name = {",": "comma", ":": "colon"}.get(token.kind)
            damage = Damage.BRACKETS if name is None else Damage.NONE
            self._report_at(token, f"This {name or token.kind} is one too many.", damage, "")
        self._advance()
