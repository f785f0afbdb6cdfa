"""The former and trading names that a page's prose gives to companies."""

import re
from collections.abc import Iterator

from adhoc.extract.naming.page_company import REFERENCE_AT_END, PageCompany
from adhoc.extract.naming.runs import ProseSentence, WordRun, core
from adhoc.extract.naming.shortening import StatedName, can_be_short_name, uses_of
from adhoc.extract.naming.symbols import SYMBOL
from adhoc.extract.naming.whole_names import (
    is_fragment,
    is_organisation,
    name_after,
    name_before,
    name_before_comma,
)
from adhoc.model.name_link import LinkKind
from adhoc.names.keys import differ_in_form
from adhoc.names.search_names import bare_name
from adhoc.names.short_names import is_acronym, is_generic, remainder, words

_DATE = r"(?:[ ](?:in|on|effective)(?:[ ](?:[A-Z][a-z]+|\d\d?,?)){0,2}[ ]\d{4},?)?"
_NAME = r"(?:corporate[ ]|legal[ ]|company[ ]|official[ ])?name"
_PHRASE = re.compile(
    rf"""(?P<former>(?:[Ff]ormerly|[Pp]reviously|[Oo]riginally|earlier|[Oo]nce|then)
            [ ](?:known[ ]as|named|called|branded|trading[ ]as|operating[ ]as)
        |(?<=was[ ])(?:known[ ]as|named|called)(?=[ ][^;\n]{{1,60}}[ ]until[ ])
        |used[ ]to[ ]be[ ](?:known[ ]as|named|called)|known[ ]until[ ](?:\w+[ ]){{1,2}}as
        |(?<=,[ ]the[ ])former
        |f/k/a|fka|(?P<bare>[Ff]ormerly|previously))[ :]
    |(?P<trading>(?:(?:doing|does)[ ]business|trading|trades)[ ]as
        |(?:business|trading|trades|operates|operating)[ ]under[ ]the[ ](?:trade[ ])?name
        |t/a|d/b/a|d\.b\.a\.|dba|DBA
        |(?P<nickname>(?:also|better|commonly|widely|popularly)[ ]known[ ]as))[ ]
    |(?P<later>(?:(?P<now>now)(?:[ ]be)?|later)[ ](?:known[ ]as|named|called)
        |(?P<is_now>is[ ]now(?=[ ][A-Z])))[ ]
    |(?P<changed>(?:changed[ ])?(?:(?:its|our)[ ]{_NAME}|renamed|rebranded)[ ]from)[ ]
    |(?P<renamed>(?:renamed|rebranded)(?P<itself>(?:[ ]itself)?(?:{_DATE}[ ](?:as|to))?)
        |(?P<own>chang(?:ed|ing)[ ]its[ ]{_NAME}{_DATE}[ ]to
            |(?:took|adopted)[ ]the[ ](?:new[ ])?name)
        |name[ ]was[ ]changed{_DATE}[ ]to)[ ]
    |(?P<founded>(?:founded|established|incorporated|formed)
        (?:[ ](?:in|on|by)[ ][^;:()\n]{{1,70}}?)?(?<!well)(?<!such),?
        [ ](?:as|under[ ]the[ ]name))[ ]""",
    re.VERBOSE,
)
_CUES = re.compile(
    r" (?=[Ff]orme[rd]|[Pp]reviously|[Oo]riginally|earlier|[Oo]nce |then [knc]|used to be|f/?k/?a"
    r"|do(?:ing|es) b|(?:business|trad\w+|operat\w+) (?:as|under) |t/a|d[/.]?b[/.]?a|DBA"
    r"|(?:also|better|commonly|widely|popularly) known|(?:now|later) [bknc]|is now [A-Z]"
    r"|re(?:nam|brand)ed|chang(?:ed|ing) its|name was|(?:took|adopted) the n"
    r"|(?:its|our) (?:\w+ )?name|founded|established|incorporated|known [au]|named|called)"
)
"""The space before a place where a phrase can start. It is far quicker to find than a phrase."""
_APPOSITION = re.compile(
    r"(?:,? \(|, | )(?:(?:which|and) (?:is|was) |which |now |also |more )?$"
    r"|, the (?:[a-z-]+ ){0,4}$"
)
_HELPERS = (
    r"(?:(?:was|is|has|had|been|later|then|soon|first|officially|formally|originally|subsequently"
    r"|recently|again|now|will) )*"
)
_VERB = re.compile(rf" {_HELPERS}$")
_FURTHER_VERB = re.compile(rf"(?:,? and|,) {_HELPERS}$")
_NEW_CLAUSE = re.compile(r"\b(?:which|who|that|when|after|whose|while|but)\b|;")
_TAKES = re.compile(r"\b(?:acquir|bought|purchas|took (?:over|control)|gained|founded|formed)")
_VERB_FOLLOWS = re.compile(r"(?: \([^()]*\))? (?!the |an? )[a-z]")
_ASIDE = re.compile(
    r"( \(|, (?=which |since |later ))(?:which was )?(?:later |since |subsequently |now )?$"
)
_WITHIN_A_NAME = re.compile(r"(?: of|[A-Z]\w+ at) $")
_PASSIVE = re.compile(r"\b(?:was|is|been) (?:[a-z]+ )?$")
_SUBSIDIARY = re.compile(r"subsidiar|\bunit\b|operating compan")
_PART_OF_PHRASE = re.compile(
    r"(?:\b(?:of|by|from|with|to|at|for|and|in|into|its|which)|['’]s) (?:the )?$"
)
_MOST_INITIALS = 4
_LEAST_WORDS_AFTER = 2  # its subject, or it may be a heading


class Renamings:
    def __init__(self, page: PageCompany) -> None:
        self._page, self._prose, self._text = page, page.prose, page.prose.text

    def __iter__(self) -> Iterator[StatedName]:
        spaced = " " + self._text.replace("(", " ").replace("\n", " ")
        for cue in _CUES.finditer(spaced):
            if (phrase := _PHRASE.match(self._text, cue.start())) is None:
                continue
            if self._opens_sentence(phrase):
                named = name_before_comma(self._text, phrase.end())
            else:
                is_legal_term = bool(phrase["trading"]) and not phrase["nickname"]
                named = name_after(self._text, phrase.end(), any_word_ends=is_legal_term)
            stated = named and self._stated(phrase, named)
            if stated and (core(stated.name) != core(stated.other) or differ_in_form(*stated[:2])):
                yield stated

    def _opens_sentence(self, phrase: re.Match[str]) -> bool:
        """As in "Formerly known as Tarn, the company makes pumps"."""
        is_capitalised = bool(phrase["former"]) and phrase[0][0].isupper()
        return is_capitalised and not self._text.endswith("(", 0, phrase.start())

    def _stated(self, phrase: re.Match[str], named: WordRun) -> StatedName | None:
        start = phrase.start()
        if phrase["changed"] and self._text.startswith(" to ", named.end):
            new = name_after(self._text, named.end + len(" to "))
            return StatedName(new.text, named.text, LinkKind.FORMER, start) if new else None
        subject = self._subject_for(phrase, named)
        if not subject or not self._are_companies(phrase, subject, named):
            return None
        if is_fragment(named.text) or (" " not in subject and is_generic(subject)):
            return None
        if named.text.isupper() and self._prose.following(named).startswith(" on the "):
            return None  # "formerly TRN on the NYSE"
        if phrase["trading"]:
            return StatedName(subject, named.text, LinkKind.TRADING, start)
        if phrase["renamed"] and self._takes_owners_name(subject, named.text):
            return StatedName(subject, named.text, LinkKind.TRADING, start)
        if phrase["founded"] and self._is_a_part_today(named):
            return None
        # An entry or a filing goes by the present name, whichever past renaming it tells of.
        is_past = (phrase["later"] or phrase["renamed"]) and not self._page.is_named(subject)
        is_forward = phrase["now"] or phrase["is_now"] or is_past
        present, former = (named.text, subject) if is_forward else (subject, named.text)
        is_initials = former.isupper() and len(former) <= _MOST_INITIALS and is_forward
        kind = LinkKind.SHORT if is_initials else LinkKind.FORMER
        return StatedName(present, former, kind, start)

    def _subject_for(self, phrase: re.Match[str], named: WordRun) -> str | None:
        """The company that a phrase gives another name."""
        start, reach = phrase.start(), max(0, phrase.start() - 30)
        if self._opens_sentence(phrase):
            return self._name_at(named.end + len(", "))
        if phrase["renamed"] and (aside := _ASIDE.search(self._text, reach, start)):
            return self._apposed(aside.end(1))
        # "Tarn renamed Bolt" tells of something that Tarn owns.
        if phrase["itself"] == "" and not _PASSIVE.search(self._text, reach, start):
            return None
        is_reflexive = phrase["own"] or "itself" in phrase[0]
        if is_reflexive and (verb := _FURTHER_VERB.search(self._text, reach, start)):
            return self._subject_of_sentence(verb.start(), "itself" in phrase[0])
        is_apposition = not (phrase["renamed"] or phrase["founded"] or phrase["is_now"])
        return (self._apposed(start) if is_apposition else None) or self._subject_of(start)

    def _are_companies(self, phrase: re.Match[str], subject: str, named: WordRun) -> bool:
        """Towns and people are renamed too, and "Ida Voss, formerly Tarn Bank" worked there."""
        is_known = is_organisation(subject) or self._page.is_named(subject)
        if phrase["nickname"]:
            return is_known and (is_acronym(named.text, subject) or self._is_plain(named.text))
        if phrase["is_now"] or phrase[0] == "former ":  # a person "is now Head of Tarn Bank"
            ends_clause = self._prose.following(named, 1) in ",.;" or named.text.endswith(".")
            return ends_clause and is_organisation(named.text) and self._is_plain(subject)
        if is_known or SYMBOL.search(self._text, max(0, phrase.start() - 40), named.end + 40):
            return True
        ahead = self._text[max(0, phrase.start() - len(subject) - 30) : phrase.start()]
        if re.search(rf"(?:\b(?:in|on|near) (?:the )?|[A-Z]\w+, ){re.escape(subject)}", ahead):
            return False
        is_plain = self._is_plain(subject) and self._is_plain(named.text)
        if phrase["bare"]:
            is_kin = is_organisation(named.text) and words(subject)[:1] == words(named.text)[:1]
            is_maiden_name = self._page.people.subject and not is_organisation(named.text)
            return is_kin or (is_plain and " " not in subject and not is_maiden_name)
        if is_organisation(named.text) or re.search("its|formerly known", phrase[0]):
            return True
        # A single word is too often a place's or a product's name as well.
        is_telling = " " in subject or " " in named.text or "rebranded" in phrase[0]
        return is_plain and is_telling and bool(phrase["renamed"] or phrase["now"])

    def _is_plain(self, name: str) -> bool:
        """Whether the page uses a name as it would a company's: a ship or a hall takes "the"."""
        runs = [run for run in self._prose.with_word(core(name)[0]) if run.text == name]
        has_article = any(self._prose.before(run, 4).lower() == "the " for run in runs)
        is_person = any(map(self._page.people.is_person, runs))
        return can_be_short_name(name) and not (has_article or is_person)

    def _takes_owners_name(self, subject: str, new: str) -> bool:
        """If Bolt were shown by its new name, a deal would say that Tarn bought Tarn Pro."""
        own = self._page.name
        return bool(own and remainder(own, new)) and not self._page.is_named(subject)

    def _is_a_part_today(self, name: WordRun) -> bool:
        """A holding company's first name often lives on as a subsidiary's."""
        return any(
            start != name.start and _SUBSIDIARY.search(self._text, max(0, start - 80), start + 120)
            for start, _ in uses_of(self._text, bare_name(name.text))
        )

    def _apposed(self, position: int) -> str | None:
        """The name that a comma or a bracket parts from a phrase."""
        gap = _APPOSITION.search(self._text, max(0, position - 60), position)
        name = gap and name_before(self._text, gap.start())
        if not (gap and name):
            return None
        # In "a unit of Tarn, formerly Bolt", either may have been Bolt.
        is_open = "(" not in gap[0] and _WITHIN_A_NAME.search(self._prose.before(name))
        return None if is_open else name.text

    def _subject_of(self, position: int) -> str | None:
        """The name or the company that stands right before a verb."""
        gap = _VERB.search(self._text, max(0, position - 40), position)
        if gap is None:
            return None
        if word := REFERENCE_AT_END.search(self._text, max(0, gap.start() - 20), gap.start()):
            return self._referent(word)
        name = name_before(self._text, gap.start())
        if name is None or _PART_OF_PHRASE.search(self._prose.before(name)):
            return None
        return self._page.companies.full_name(name.text)

    def _subject_of_sentence(self, position: int, is_itself: bool) -> str | None:
        """For a second verb, as in "Tarn left the group and changed its name to Orla"."""
        sentence = self._prose.sentences_before(position)[0]
        # In "Tarn bought Bolt and changed its name", the name may be Bolt's.
        is_open = _TAKES.search(sentence.clause) and not is_itself
        if is_open or _NEW_CLAUSE.search(sentence.clause):
            return None
        return self._name_at(position - len(sentence.clause))

    def _name_at(self, start: int) -> str | None:
        """The company that a clause starts with, by its name or as "the company"."""
        opening = ProseSentence(self._text[start : start + 120], start)
        if name := opening.subject:
            is_whole = self._prose.is_whole(name) and _VERB_FOLLOWS.match(self._text, name.end)
            if is_whole and name.text != "Company":
                return self._page.companies.full_name(name.text)
        for count in (1, 2):
            end = start + len(" ".join(opening.text.split(" ")[:count]))
            word = REFERENCE_AT_END.match(self._text, start, end)
            if word and not word[0].endswith("s"):
                return self._referent(word)
        return None

    def _referent(self, word: re.Match[str]) -> str | None:
        """A renaming shows that "it" is a company, so the page need not mark the name as one."""
        if marked := self._page.behind(word):
            return marked
        own, *earlier = self._prose.sentences_before(word.start())
        if own.runs or not earlier or not (name := earlier[0].subject):
            return None
        is_sentence = len(earlier[0].text.split()) > len(name.words) + _LEAST_WORDS_AFTER
        is_alone = is_sentence and earlier[0].runs == [name]
        return name.text if is_alone and self._is_plain(name.text) else None
