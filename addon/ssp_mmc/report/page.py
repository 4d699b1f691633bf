"""Defines the sections of a report, and renders them as HTML or as plain text.

All text is HTML-escaped here, so the code that builds sections need not escape it.
"""

import json
from dataclasses import dataclass, field, replace
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .charts import Figure

FOLDER = Path(__file__).parent


class Tile(NamedTuple):
    label: str
    value: str
    explanation: str


@dataclass
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    tiles: list[Tile] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)  # The first row is the header.
    charts: list[Figure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # These charts lead to no decision, so they appear only in an exported file.
    exported_charts: list[Figure] = field(default_factory=list)
    # This subsection starts collapsed, with only its title showing.
    details: "Section | None" = None


def chart_library() -> Path:
    """Returns the path of plotly.js.

    The built add-on has a copy beside this file. The command line uses the copy in the plotly
    package.
    """
    bundled = FOLDER / "plotly.min.js"
    if bundled.exists() or not (package := find_spec("plotly")):
        return bundled
    return Path(str(package.origin)).parent / "package_data" / bundled.name


def as_html(sections: list[Section]) -> str:
    return "".join(map(_section_html, sections))


def as_document(title: str, sections: list[Section]) -> str:
    """Returns a self-contained HTML document, with its styles and scripts inlined."""
    style, library, script = (
        path.read_text("utf-8")
        for path in (FOLDER / "page.css", chart_library(), FOLDER / "page.js")
    )
    whole = [replace(own, charts=own.charts + own.exported_charts) for own in sections]
    policy = (
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src "
        "data: blob:"
    )
    return (
        f'<!doctype html><html class="alone"><meta charset="utf-8"><title>{escape(title)}</title>'
        '<meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><style>{style}</style>'
        f'<main id="report" class="ssp-mmc"><h1>{escape(title)}</h1>{as_html(whole)}</main>'
        f"<script>{library}</script><script>{script}</script><script>sspMmc.draw()</script></html>"
    )


def as_text(sections: list[Section]) -> str:
    blocks = []
    for section in sections:
        tiles = [
            f"  {tile.label}: {tile.value} ({tile.explanation.rstrip('.')})"
            for tile in section.tiles
        ]
        lines = [
            section.title,
            *section.paragraphs,
            *tiles,
            *_table_lines(section.table),
            *section.notes,
        ]
        blocks.append("\n".join(lines))
        if section.details:
            blocks.append(as_text([section.details]))
    return "\n\n".join(blocks)


def _table_lines(table: list[list[str]]) -> list[str]:
    if not table:
        return []
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return [
        "",
        *("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in table),
        "",
    ]


def _section_html(section: Section, tags: tuple[str, str] = ("section", "h2")) -> str:
    box, heading = tags

    def each(tag: str, texts: list[str], attributes: str = "") -> str:
        return "".join(f"<{tag}{attributes}>{escape(text)}</{tag}>" for text in texts)

    tiles = "".join(
        f"<div>{each('h3', [t.label])}{each('b', [t.value])}{each('p', [t.explanation])}</div>"
        for t in section.tiles
    )
    rows = "".join(
        f"<tr>{each('td' if place else 'th', row)}</tr>" for place, row in enumerate(section.table)
    )
    charts = "".join(
        f"<figure>{each('figcaption', [chart['title']])}{each('p', [chart['meaning']])}"
        f'<div data-figure="{escape(json.dumps(chart))}"></div></figure>'
        for chart in section.charts
    )
    parts = [
        each(heading, [section.title]),
        each("p", section.paragraphs),
        tiles and f'<div class="tiles">{tiles}</div>',
        rows and f"<table>{rows}</table>",
        charts and f'<div class="charts">{charts}</div>',
        each("p", section.notes, ' class="note"'),
        _section_html(section.details, ("details", "summary")) if section.details else "",
    ]
    return f"<{box}>{''.join(parts)}</{box}>"
