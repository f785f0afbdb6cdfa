"""A profile as one HTML page. Each line opens onto its quotes, and the other facts are folded."""

from collections.abc import Iterator
from datetime import date

from adhoc.export.markup import badges, escaped, note_paragraphs, page_start, quote_figure
from adhoc.export.profile_outline import (
    LineGroup,
    PagePart,
    ProfileLine,
    gaps,
    in_full,
    notes,
    outline,
)
from adhoc.export.provenance import PARTIAL
from adhoc.model.plurals import counted
from adhoc.session.profile import Profile
from adhoc.session.readable import day_in_words


def profile_page(profile: Profile, title: str | None) -> Iterator[str]:
    facts = [fact for section in profile.sections for fact in section.facts]
    subject = f"Profile of {profile.name}" if title else "Profile"
    subtitle = f"{subject} · {counted(len(facts), 'fact')} · {day_in_words(date.today())}"
    yield page_start(title or profile.name, subtitle)
    groups = outline(profile)
    yield from (_group(group) for group in groups if group.part is PagePart.FIGURES)
    yield '<div class="columns"><div>'
    yield from (_group(group) for group in groups if group.part is PagePart.TIMELINE)
    yield from (_group(group) for group in groups if group.part is PagePart.POSTS)
    yield "</div><div>"
    yield from (_group(group) for group in groups if group.part is PagePart.LIST)
    yield "</div></div>\n"
    if missing := gaps(profile):
        yield '<section id="gaps"><h2>What is missing</h2>'
        yield from (f"<p>{why}: <b>{escaped(', '.join(names))}</b></p>" for why, names in missing)
        yield "</section>\n"
    yield f"<footer>{note_paragraphs([*notes(profile), PARTIAL])}"
    if facts:
        yield f'<details id="all"><summary>Every fact: {len(facts):,}</summary>'
        for section in (section for section in profile.sections if section.facts):
            lines = [ProfileLine("", in_full(fact), "", [fact]) for fact in section.facts]
            yield _group(LineGroup(PagePart.LIST, section.relation.name, lines))
        yield "</details>"
    yield "</footer>\n"


def _group(group: LineGroup) -> str:
    more = f"<p><small>and {group.left_out:,} more, under Every fact</small></p>"
    return (
        f'<section class="{group.part.name.lower()}"><h2>{escaped(group.heading)}</h2>\n'
        f"<div>{''.join(map(_line, group.lines))}</div>{more * bool(group.left_out)}</section>\n"
    )


def _line(line: ProfileLine) -> str:
    label = f'<span class="label">{escaped(line.label)}</span> ' * bool(line.label)
    return (
        f'<details class="line"><summary>{label}<span><span class="value">{escaped(line.text)}'
        f"</span> <small>{escaped(line.note)}</small>{badges(line.marks)}</span></summary>"
        f"{''.join(map(quote_figure, line.quotes))}</details>\n"
    )
