"""The one check that every extractor's answers go through."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real

from adhoc.extract.protocol import Extractor
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType, Relation


@dataclass(frozen=True, slots=True)
class Readings:
    findings: list[list[Finding] | None]
    """For each passage; None where reading it failed, which is not to be cached."""
    dropped: int
    """Findings that the passage does not bear out."""


def read_passages(
    extractor: Extractor, relation: Relation, passages: Sequence[Passage]
) -> Readings:
    try:
        answers: object = extractor.extract(relation, passages)
    except AdhocError:
        raise
    except (Exception, SystemExit) as error:
        raise AdhocError(
            f"extractor {extractor.version} failed: {type(error).__name__}: {error}"
        ) from error

    def wrong(expected: str, got: object) -> AdhocError:
        return AdhocError(
            f"extractor {extractor.version} must return {expected}, not {reprlib.repr(got)}"
        )

    if not isinstance(answers, list | tuple) or len(answers) != len(passages):
        raise wrong(f"a list with one item for each of the {len(passages)} passages", answers)
    findings: list[list[Finding] | None] = []
    dropped = 0
    for passage, answer in zip(passages, answers, strict=True):
        if answer is None:
            findings.append(None)
            continue
        if not isinstance(answer, list | tuple):
            raise wrong("a list of findings, or None, for a passage", answer)
        for finding in answer:
            if fault := _shape_fault(relation, finding):
                raise wrong(*fault)
        kept = [each for finding in answer if (each := _borne_out(relation, passage, finding))]
        findings.append(kept)
        dropped += len(answer) - len(kept)
    return Readings(findings, dropped)


def _shape_fault(relation: Relation, finding: object) -> tuple[str, object] | None:
    """What was expected and what came instead."""
    if not isinstance(finding, Finding) or not isinstance(finding.spans, Mapping):
        return "findings made as Finding({column: text}, confidence)", finding
    confidence: object = finding.confidence
    if not (isinstance(confidence, Real) and 0 <= float(confidence) <= 1):
        return "a confidence from 0 to 1", confidence
    columns = [column.name for column in relation.columns]
    for name, span in finding.spans.items():
        if name not in columns:
            return f"columns of {relation.name} ({', '.join(columns)})", name
        if not isinstance(span, str | None):
            return f"text copied from the passage for {name}", span
    return None


def _borne_out(relation: Relation, passage: Passage, finding: Finding) -> Finding | None:
    spans = {}
    for column in relation.columns:
        given = (finding.spans.get(column.name) or "").strip()
        if column.type is ColumnType.ENUM and given:
            if given not in column.choices:
                return None
            spans[column.name] = given
        elif given and (span := _as_written(given, passage)):
            spans[column.name] = span
        elif column in relation.keys:
            return None
    if finding.follows and finding.follows not in _texts(passage):
        return None
    return replace(finding, spans=spans, confidence=float(finding.confidence))


def _texts(passage: Passage) -> tuple[str, ...]:
    return passage.sentence, passage.before, passage.title, passage.heading, *passage.earlier


def _as_written(span: str, passage: Passage) -> str | None:
    """The passage's own text for a span, which may differ from it in the kind of spaces only."""
    for text in _texts(passage):
        if span not in text and span.split()[0] not in text:
            continue
        for match in re.finditer(r"\s+".join(map(re.escape, span.split())), text):
            if not (_splits_word(text, match.start()) or _splits_word(text, match.end())):
                return match[0]
    return None


# Scripts without spaces have no word edges, and a number may touch its unit or currency.
_INSIDE = re.compile(r"(?<=[A-Za-zÀ-ÖØ-öø-ɏ])[a-zß-öø-ɏ]|(?<=[A-Z])[A-Z](?![a-z])|(?<=\d)\d")


def _splits_word(text: str, position: int) -> bool:
    return _INSIDE.match(text, position) is not None
