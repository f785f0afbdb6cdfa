"""The line editor: keys, history, colours and the completion menu."""

import re
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples, split_lines
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from adhoc.cli.shell.completion import KEYWORDS, Vocabulary, suggest
from adhoc.cli.terminal import tell
from adhoc.model.folders import data_folder

PROMPT = "adhoc> "
CONTINUATION = "  ...> "
STYLE = {
    "prompt": "bold",
    "keyword": "ansiblue bold",
    "string": "ansigreen",
    "number": "ansimagenta",
    "comment": "ansibrightblack italic",
}
_OTHER_KEYWORDS = "ALL ASC CASE WHEN THEN ELSE END EXISTS INNER KEY ENUM REPLACE SET TO UPDATE"
_TOKEN = re.compile(
    r"(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))|(?P<string>'[^']*'?)|(?P<number>\d[\w.]*)"
    rf"|(?P<keyword>\A\.\w+|(?:{'|'.join(' '.join([*KEYWORDS, _OTHER_KEYWORDS]).split())})\b)"
    r'|(?P<name>"[^"]*"?|\w+|.)',
    re.IGNORECASE | re.DOTALL,
)


class Colours(Lexer):
    """Pygments's SQL lexer takes `date`, `position` and `location` for keywords."""

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        tokens: StyleAndTextTuples = [
            (f"class:{token.lastgroup}", token[0]) for token in _TOKEN.finditer(document.text)
        ]
        return list(split_lines(tokens)).__getitem__


class Menu(Completer):
    def __init__(self, vocabulary: Callable[[], Vocabulary]) -> None:
        self._vocabulary = vocabulary

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        found = suggest(document.text, document.cursor_position, self._vocabulary())
        if found.wants_file:
            yield from PathCompleter(expanduser=True).get_completions(Document(found.typed), event)
        elif found.typed or event.completion_requested:
            yield from (Completion(word, -len(found.typed)) for word in found.words)


def open_editor(vocabulary: Callable[[], Vocabulary]) -> PromptSession[str]:
    keys = KeyBindings()

    @keys.add("enter", filter=Condition(_is_ready) & ~is_searching)
    def _submit(event: KeyPressEvent) -> None:
        event.current_buffer.validate_and_handle()

    return PromptSession(
        [("class:prompt", PROMPT)],
        multiline=True,
        prompt_continuation=CONTINUATION,
        key_bindings=keys,
        history=_history(),
        lexer=Colours(),
        style=Style.from_dict(STYLE),
        completer=Menu(vocabulary),
        complete_in_thread=True,
        reserve_space_for_menu=5,
    )


def _is_ready() -> bool:
    text = get_app().current_buffer.text.strip()
    if text.startswith(".") or text.lower() in ("", "exit", "quit", "help"):
        return True
    from adhoc.sql.statements import is_complete

    return is_complete(text)


def _history() -> History:
    file = data_folder() / "history"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)  # what someone looks into is their own affair
    except OSError as error:
        tell(f"The history will not be kept: {error}", "yellow")
        return InMemoryHistory()
    return FileHistory(file)
