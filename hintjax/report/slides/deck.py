"""Fills the layouts' placeholders with text that fits and with charts, and writes the file."""

import copy
import datetime
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pptx
from pptx.enum.text import MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from hintjax.files import replacing
from hintjax.report.page.views import right_to_left
from hintjax.report.slides.charts import Chart
from hintjax.report.slides.fitting import LEADING, fenced, lines, plain, shortened
from hintjax.report.slides.master import LAYOUTS, SPACING, Box, blank

_SMALLEST = 10
_LITTLE_TEXT, _A_BREAK = 250, 70  # letters, and what the end of a paragraph counts as
_SQUEEZES = ((1, None), (0.9, None), (0.8, None), (0.8, 90), (0.8, 55), (0.8, 35), (0.8, 22), (0.7, 22), (0.7, 12))
"""What is tried until a text fits: a scale for its font, and the most ems for each name or quotation in it."""


class Line(NamedTuple):
    """A paragraph. One that is `quoted` is somebody's own words, and runs in the direction of their script."""

    text: str
    bold: bool = False
    quoted: bool = False


Text = str | Sequence[str | Line]


class Figure(NamedTuple):
    """A chart, which is drawn once its placeholder is known."""

    heading: str
    draw: Callable[[Box], Chart]


class Slide(NamedTuple):
    """`parts` go by the names of the layout's placeholders. A placeholder that gets nothing is removed."""

    layout: str
    title: str
    parts: Mapping[str, Text | Chart]


def charted(title: str, figures: Sequence[Figure], text: Text, note: str = "", wide: bool = False) -> Slide:
    """On the layout for so many charts, up to two. Much text is beside a single chart, unless that is `wide`."""
    wide = wide or sum(len(line.text) + _A_BREAK for line in _paragraphs(text)) < _LITTLE_TEXT
    layout = ("Text", "Chart over text" if wide else "Chart beside text", "Two charts")[len(figures)]
    parts: dict[str, Text | Chart] = {"Text": text, "Note": note}
    for number, (heading, draw) in enumerate(figures, 1):
        parts |= {f"Heading {number}": heading, f"Chart {number}": draw(LAYOUTS[layout][f"Chart {number}"])}
    return Slide(layout, title, parts)


def quoted(heading: str, quotations: Sequence[str]) -> list[Line]:
    """Nothing where there are none."""
    return [Line(heading, bold=True), *(Line(f"“{one}”", quoted=True) for one in quotations)] if quotations else []


def write_slides(path: Path, slides: Iterable[Slide], source: str) -> None:
    """Every text is masked on its way in."""
    deck = pptx.Presentation(blank())
    for slide in slides:
        _add(deck, slide, source)
    about = deck.core_properties
    about.title, about.last_modified_by = plain(deck.slides[0].shapes[0].text_frame.text)[:255], "hintjax"
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    with replacing(path) as temporary:
        deck.save(str(temporary))


def _add(deck: Any, slide: Slide, source: str) -> None:
    layout, boxes = deck.slide_layouts.get_by_name(slide.layout), LAYOUTS[slide.layout]
    page, parts = (
        deck.slides.add_slide(layout),
        {"Title": slide.title.removesuffix("."), "Source": source, **slide.parts},
    )
    for name, shape in zip(boxes, list(page.placeholders), strict=False):  # the slide's number is last, and left out
        part, shape.name = parts.get(name), name
        if isinstance(part, Chart):
            described = plain(str(parts[name.replace("Chart", "Heading")]))
            shape.insert_chart(None, part).element.xpath(".//p:cNvPr")[0].set("descr", described)
        elif part:
            _write(shape.text_frame, boxes[name], part)
        else:
            shape.element.getparent().remove(shape.element)
    if "Slide number" in boxes:
        page.shapes.clone_placeholder(model := layout.placeholders[len(boxes) - 1])
        field = copy.deepcopy(model.element.xpath(".//a:fld")[0])
        field.find("{*}t").text = str(len(deck.slides))
        page.shapes[-1].text_frame.paragraphs[0]._p.append(field)


def _paragraphs(text: Text) -> list[Line]:
    given = [Line(one) if isinstance(one, str) else one for one in ([text] if isinstance(text, str) else text)]
    return [line._replace(text=plain(line.text)) for line in given if line.text]


def _write(frame: Any, box: Box, text: Text) -> None:
    scale, fitted = _fitted(_paragraphs(text), box)
    if scale < 1:  # as PowerPoint itself shrinks text, so that no size is fixed against a theme
        frame.auto_size = MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
        frame._txBody.bodyPr.normAutofit.set("fontScale", f"{scale * 100_000:.0f}")
    for number, line in enumerate(fitted):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        run = paragraph.add_run()
        run.text, run.font.bold = line.text if line.quoted else fenced(line.text), line.bold or None
        if line.bold and number < len(fitted) - 1:
            paragraph.space_after = Pt(SPACING / 3)
        if line.quoted and right_to_left([line.text])[0]:
            paragraph.alignment = PP_ALIGN.RIGHT
            paragraph._p.get_or_add_pPr().set("rtl", "1")
            run._r.get_or_add_rPr().set("lang", "he-IL" if re.search("[א-ת]", line.text) else "ar-SA")


def _fitted(text: list[Line], box: Box) -> tuple[float, list[Line]]:
    """A scale for the font and the paragraphs, with names and then whole paragraphs cut short only if they must be."""
    room, height = box.width - 2 * box.padding, box.height - 2 * box.padding
    for scale, ems in _SQUEEZES:
        size = max(scale * box.size, min(_SMALLEST, box.size))
        cut = [line._replace(text=_with_short_names(line.text, ems)) for line in text]
        counts = [lines(line.text, room, size, box.bold or line.bold) for line in cut]
        gaps = sum(SPACING / 3 if line.bold else SPACING for line in cut[:-1])
        if sum(counts) * LEADING * size + gaps <= height:
            return size / box.size, cut
    while sum(counts) * LEADING * size + gaps > height and max(counts) > 1:
        counts[counts.index(max(counts))] -= 1
    pairs = zip(cut, counts, strict=True)
    return size / box.size, [
        line._replace(text=shortened(line.text, room, size, count, box.bold or line.bold)) for line, count in pairs
    ]


def _with_short_names(text: str, ems: int | None) -> str:
    return re.sub("(?<=“)[^“”]+(?=”)", lambda name: shortened(name[0], ems, 1), text) if ems else text
