"""Where sentences end: sentencex, mended where real text shows it wrong."""

import re
from collections.abc import Iterator

from sentencex import segment

_OPENER = (
    "(?:The|This|These|That|There|It|Its|He|She|They|We|Our|His|Her|Their|In|On|At|As|By|For"
    r"|After|But|However|Under|When|With|According|Terms|Shares)\b(?![-.])"
)
"""Words that are capitalised only at the start of a sentence, as a rule."""

_MAY_END = re.compile(r"[.!?。！？].")
_QUOTE_MARK = re.compile(r"""["“”«»‘]|'(?<!\w')""")
_GAP = re.compile(r"""["”’'»)\]]*\s+""")
_OPENS = re.compile(rf"""["“‘']?{_OPENER}""")
_MISSED_END = re.compile(
    # In what it takes for a list item, sentencex misses even a stop after a long, plain word.
    r"""\.(?:(?:(?<=[a-z]{6}\.)|(?<= May\.))[)"”’']{0,2} +["“]?(?=[A-Z])"""
    rf"""|(?:[)"”’']{{0,2}} +["“]?|(?<=[a-z]{{3}}\.))(?={_OPENER}[ ,]))"""
)

# Each of these is matched at the end of a would-be sentence.
_NEVER_ENDS = re.compile(
    r"(?<![\w.])(?:Mr|Mrs|Ms|Messrs|Prof|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Rev|Hon|Mt|vs?|e\.g|i\.e"
    r"|[Aa]pprox|appx|abt|ca|circa|cf|[ei][nx]cl|est|Rs|Rp|Tk|Fr|Dhs|Mme|Mlle|Pres|Supt)\.$"
)
_SHORTENED = (
    "Dr|St|Ft|Jr|Sr|Bros|Nos?|Intl|Int|Int['’]l|Natl|Nat|Tech|Inds?|Indus|Chem|Pharm|Elec|Eng|Engr"
    "|Assn|Assoc|Dept|Univ|Inst|Govt|Fin|Ins|Inv|Sys|Serv|Comm|Dev|Dist|Equip|Prod|Mach|Transp"
    "|Amer|Fed|Mut|Sav|Med|Sci|Lab|Div|Ave|Cie|Cia|Pte|Pty|Mfrs?|Adv|Const|Ent|Mgmt|Res|Agri"
    r"|(?!Ltd|Plc)[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,5}"  # no vowel: Mfg, Hldgs, Svcs
)
_SELDOM_ENDS = re.compile(
    rf"""(?:(?<![\w.])(?:{_SHORTENED}|[A-Z]|(?:[A-Za-z]\.)+[A-Za-z])\.|[?!]["”’']"""
    r"""|\b[A-Z]\w*!)$"""  # Some names end in an exclamation mark.
)
_LONGEST_ENDING = 20
_GOES_ON = re.compile(
    r"[a-z]+\b(?!\.[a-z])|[,;:)]"
    r"|\((?:[A-Z][\w .-]{1,24}:|[\"“]|[a-z]|[A-Z.]{2,6}\))"  # (NYSE: ABC), ("Acme"), (ABC)
)


def sentence_ends(line: str) -> list[int]:
    """Offsets in one line; the last is its length."""
    if not _MAY_END.search(line):
        return [len(line)]
    ends = {end for stop, end in _candidates(line) if _is_end(line, stop, end)}
    return [*sorted(ends), len(line)]


def _candidates(line: str) -> Iterator[tuple[int, int]]:
    """Where a sentence may stop, and where the next would start."""
    # sentencex never splits within quotes, so that a speech would be one sentence.
    position = 0
    for sentence in segment("en", _QUOTE_MARK.sub(" ", line))[:-1]:
        stop = position + len(sentence.rstrip())
        position += len(sentence)
        if gap := _GAP.match(line, stop):
            yield stop + len(gap[0].rstrip()), gap.end()
        elif sentence.endswith(("。", "！", "？")):
            yield stop, stop
    for missed in _MISSED_END.finditer(line):
        gap = _GAP.match(line, missed.start() + 1)
        yield missed.start() + 1, gap.end() if gap else missed.end()


def _is_end(line: str, stop: int, following: int) -> bool:
    tail = max(0, stop - _LONGEST_ENDING)
    if _GOES_ON.match(line, following) or _NEVER_ENDS.search(line, tail, stop):
        return False
    return bool(_OPENS.match(line, following)) or not _SELDOM_ENDS.search(line, tail, stop)
