"""What the models for built-in relations see of a passage. Training uses the same code."""

import re
from pathlib import Path

from adhoc.extract.naming.runs import SHORTENED_ENDINGS
from adhoc.extract.neural.tokens import (
    BEFORE,
    SECTIONS,
    SENTENCE,
    TITLE,
    PassageTokens,
    Splitter,
    TextPart,
)
from adhoc.model.page import Passage

HEADING = 0
TOKEN_TYPES = 3 * SECTIONS  # in small letters, capitalised, or in capitals
SENTENCE_TOKENS, TITLE_TOKENS, HEADING_TOKENS = 220, 20, 12
EARLIER_TOKENS = (48, 34, 22)
"""Of each earlier sentence, the nearest first."""
NAME_TOKENS = 8  # how far a cut moves so as not to fall within a name
OWN_SECTION = "About "
"""Starts a press release's section on one company, which is read as a page of its own."""
_STOPS = (".", "!", "?", '."', ".”", ".)")
_NAME_AT_END = re.compile(rf"\b(?:{SHORTENED_ENDINGS}|[A-Z]\.[A-Z])\.(\.?)$")
_REST_OF_NAME = re.compile(r"\S*(?: (?:of |and )?[A-Z&]\S*)*")


def heading_if_item(passage: Passage) -> str:
    """A line of a list says little without its heading."""
    unfinished = (not text.endswith(_STOPS) for text in (passage.sentence, passage.before))
    return passage.heading if any(unfinished) else ""


class Viewer:
    def __init__(self, tokenizer_file: Path) -> None:
        self._splitter = Splitter(tokenizer_file)
        self._semicolon = self._splitter.split("a;")[0][-1]

    def sentence(self, passage: Passage) -> PassageTokens:
        """The sentence alone, or with its heading if it is a line of a list."""
        return self._view(passage, [TextPart(HEADING, heading_if_item(passage), HEADING_TOKENS)])

    def with_context(self, passage: Passage) -> PassageTokens:
        """The sentence after its page's title, its heading and the sentences before it."""
        title, heading = passage.title, passage.heading
        earlier = [*passage.earlier, passage.before]
        if heading.startswith(OWN_SECTION) and heading in earlier:
            title, earlier = heading.removeprefix(OWN_SECTION), earlier[earlier.index(heading) :]
        nearest_first = zip(reversed(earlier), EARLIER_TOKENS, strict=False)
        told = [TextPart(BEFORE, text, most) for text, most in nearest_first][::-1]
        above = [TextPart(TITLE, title, TITLE_TOKENS), TextPart(HEADING, heading, HEADING_TOKENS)]
        if heading in (part.text for part in told):
            above.pop()
            told = [p._replace(section=HEADING) if p.text == heading else p for p in told]
        return self._view(passage, above + told)

    def _view(self, passage: Passage, context: list[TextPart]) -> PassageTokens:
        parts = [*map(self._to_end_of_name, context)]
        tokens = self._splitter.joined(
            [*parts, TextPart(SENTENCE, passage.sentence, SENTENCE_TOKENS)]
        )
        if SENTENCE not in tokens.sections:
            return PassageTokens("", [self._splitter.opening], [SENTENCE], [(0, 0)])
        tokens.ids[0] = self._splitter.opening
        self._close_last_name(tokens)
        return tokens

    def _close_last_name(self, tokens: PassageTokens) -> None:
        """The models leave a last full stop out of a name, so "Inc." must not be seen last."""
        end = len(tokens.text)
        if tokens.offsets[-1][1] == end and (ending := _NAME_AT_END.search(tokens.text)):
            kept = len(tokens.ids) - len(ending[1])
            tokens.ids[kept:] = [self._semicolon]
            tokens.sections[kept:] = [SENTENCE]
            tokens.offsets[kept:] = [(end, end)]

    def _to_end_of_name(self, part: TextPart) -> TextPart:
        offsets, most = self._splitter.split(part.text)[1], part.most_tokens
        if len(offsets) <= most or not (rest := _REST_OF_NAME.match(part.text, offsets[most][0])):
            return part
        more = sum(end <= rest.end() for _, end in offsets[most : most + NAME_TOKENS])
        return part._replace(most_tokens=most + more)
