"""What each key does. A key is a character, or a name such as `Enter`."""

from collections.abc import Callable
from typing import NamedTuple

from tagsetc.common.errors import TagsetcError
from tagsetc.workbench.correcting.choices import N_CHOICES, Choice
from tagsetc.workbench.correcting.desk import Desk

_DIGITS = tuple(str(number) for number in range(1, N_CHOICES + 1))
_LONGEST_TEXT = 500


class Prompt(NamedTuple):
    """A line to type in. One that `picks` has a list of tags, and any other does `finish` with its text."""

    title: str
    picks: bool = False
    takes_digits: bool = True
    finish: Callable[[Desk, str], None] = lambda desk, text: None


LETTERS = Prompt("Tag", picks=True, takes_digits=False)
WHOLE_TAG = Prompt("Tag, with digits", picks=True)
FEATURE = Prompt("One feature", picks=True, takes_digits=False)
LEMMA = Prompt("Lemma", finish=Desk.set_lemma)
NOTE = Prompt("Note", finish=Desk.flag)
PARTS = Prompt("The parts, with spaces", finish=lambda desk, text: desk.split_token(text.split()))
_PROMPTS = {"/": WHOLE_TAG, ".": FEATURE, "=": LEMMA, "!": NOTE, "|": PARTS}
_ACTIONS: dict[str, Callable[[Desk], object]] = {
    "ArrowRight": lambda desk: desk.move(1),
    "ArrowLeft": lambda desk: desk.move(-1),
    "Home": lambda desk: desk.move(-desk.cursor),
    "End": lambda desk: desk.move(len(desk.tokens)),
    "Tab": lambda desk: desk.to_doubt(1),
    "Shift+Tab": lambda desk: desk.to_doubt(-1),
    " ": lambda desk: desk.set_tag(desk.tag(desk.cursor)) if desk.tag(desk.cursor) else None,
    "Enter": Desk.confirm,
    "+": Desk.take_offer,
    "?": lambda desk: desk.open(desk.sentence),
    "&": Desk.merge_with_next,
    "#": Desk.split_sentence,
    "PageDown": Desk.forward,
    "ArrowDown": Desk.forward,
}
# These work without a sentence in hand too.
_ANYWHERE: dict[str, Callable[[Desk], object]] = {
    "Undo": Desk.undo,
    "Redo": Desk.redo,
    "PageUp": Desk.back,
    "ArrowUp": Desk.back,
}


class Keyboard:
    """While a `prompt` is open, keys go to what is `typed`. That starts as a text which `is_selected`, and which the
    first character replaces."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._close()

    def _close(self) -> None:
        self.prompt: Prompt | None = None
        self.typed, self.highlighted, self.is_selected = "", 0, False

    @property
    def choices(self) -> list[Choice]:
        if not self.desk.tokens or (self.prompt and not self.prompt.picks):
            return []
        return self.desk.choices(self.typed, by_feature=self.prompt is FEATURE)

    def wait(self) -> None:
        """While no key comes. The first sentence gets the tags of the first model, unless someone has touched it."""
        desk = self.desk
        try:
            if desk.follow_files():
                self._close()
            elif desk.tokens and desk.learner.model and desk.is_untouched:
                desk.open(desk.sentence)
        except (TagsetcError, OSError) as error:
            desk.message = str(error)

    def press(self, key: str) -> None:
        """`token:N` and `choice:N` are clicks. A key that was meant for a sentence that has changed does nothing."""
        desk = self.desk
        desk.message, desk.is_untouched = "", False
        try:
            kind, _, number = key.partition(":")
            if desk.follow_files():
                self._close()
            elif kind == "token" and number.isdecimal() and desk.tokens:
                self._close()
                desk.move(int(number) - desk.cursor)
            elif kind == "choice" and number.isdecimal():
                self._pick(int(number))
            elif self.prompt:
                self._type(self.prompt, key)
            else:
                self._command(key)
        except (TagsetcError, OSError) as error:
            desk.message = str(error)

    def _command(self, key: str) -> None:
        desk = self.desk
        if key in _ANYWHERE:
            _ANYWHERE[key](desk)
        elif not desk.tokens:
            return
        elif key in _ACTIONS:
            _ACTIONS[key](desk)
        elif key in _DIGITS:
            self._pick(int(key) - 1)
        elif key in _PROMPTS:
            self.prompt = _PROMPTS[key]
            self.typed = {LEMMA: desk.lemma(desk.cursor), PARTS: desk.tokens[desk.cursor].word}.get(self.prompt, "")
            self.is_selected = bool(self.typed)
        elif len(key) == 1:
            self.prompt, self.typed = LETTERS, key

    def _pick(self, number: int) -> None:
        for choice in self.choices[number : number + 1]:
            self._close()
            self.desk.set_tag(choice.tag)

    def _type(self, prompt: Prompt, key: str) -> None:
        if key in ("Escape", "Undo") or (key == "Backspace" and not self.typed):
            self._close()
        elif key in ("Enter", "Tab") and prompt.picks:
            self._pick(self.highlighted)
        elif key in ("Enter", "Tab"):
            prompt.finish(self.desk, self.typed)
            self._close()
        elif key in _DIGITS and not prompt.takes_digits:
            self._pick(int(key) - 1)
        elif key in ("ArrowDown", "ArrowUp"):
            self.highlighted = (self.highlighted + (1 if key == "ArrowDown" else -1)) % max(1, len(self.choices))
        else:
            if key == "Backspace":
                self.typed = self.typed[:-1]
            elif len(key) == 1 and len(self.typed) < _LONGEST_TEXT:
                self.typed = key if self.is_selected else self.typed + key
            self.highlighted, self.is_selected = 0, False
