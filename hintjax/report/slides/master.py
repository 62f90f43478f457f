"""The empty presentation: a 16:9 master, its theme and its layouts. Lengths are in points."""

import functools
import io
import operator
import zipfile
from typing import Any, NamedTuple

import jinja2
from pptx.util import Pt

WIDTH, HEIGHT = 960, 540
SPACING = 9  # after a paragraph
_SETTINGS = {  # empty parts that PowerPoint expects
    "presProps": "p:presentationPr",
    "viewProps": "p:viewPr",
    "tableStyles": 'a:tblStyleLst def="{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"',
}


class Box(NamedTuple):
    """A placeholder.

    Attributes:
        kind: Its type in PresentationML.
        size: That of its font.
        colour: The theme's name for the colour of its text.
        padding: A box that has any is a tinted panel.
    """

    kind: str
    left: int
    top: int
    width: int
    height: int
    size: int
    colour: str = "tx1"
    bold: bool = False
    anchor: str = "t"
    padding: int = 0


def _chart(number: int, left: int, width: int, height: int = 262) -> dict[str, Box]:
    heading = Box("body", left, 108, width, 34, 14, "tx2", bold=True)
    return {f"Heading {number}": heading, f"Chart {number}": Box("chart", left, 142, width, height, 12)}


def _column(number: int, left: int) -> dict[str, Box]:
    heading = Box("body", left, 110, 276, 26, 16, "tx2", bold=True)
    return {f"Heading {number}": heading, f"Text {number}": Box("body", left, 138, 276, 326, 16, padding=16)}


_TITLE = {"Title": Box("title", 48, 20, 864, 72, 26, "tx2", bold=True, anchor="ctr")}
_NOTE = {"Note": Box("body", 48, 476, 864, 28, 11, "accent6", anchor="b")}
_FOOT = {  # LibreOffice garbles Arabic in a real footer, so the source is in a placeholder of text
    "Source": Box("body", 48, 512, 780, 20, 10, "accent6", anchor="ctr"),
    "Slide number": Box("sldNum", 852, 512, 60, 20, 10, "accent6", anchor="ctr"),
}
_TEXT = {"Text": Box("body", 48, 116, 864, 346, 20)}
_MASTER = _TITLE | _TEXT | {"Footer": _FOOT["Source"]._replace(kind="ftr"), "Slide number": _FOOT["Slide number"]}
_BESIDE = {"Text": Box("body", 636, 108, 276, 356, 16, padding=16)}
_BELOW = {"Text": Box("body", 48, 410, 864, 62, 14, anchor="ctr", padding=8)}


def _layout(*parts: dict[str, Box]) -> dict[str, Box]:
    return functools.reduce(operator.or_, (_TITLE, *parts, _NOTE, _FOOT))


LAYOUTS: dict[str, dict[str, Box]] = {
    "Cover": {
        "Title": Box("ctrTitle", 84, 96, 792, 204, 42, "bg1", bold=True, anchor="b"),
        "Text": Box("subTitle", 84, 348, 792, 150, 20, "bg2"),
    },
    "Text": _layout(_TEXT),
    "Chart beside text": _layout(_chart(1, 48, 568, 324), _BESIDE),
    "Chart over text": _layout(_chart(1, 48, 864), _BELOW),
    "Two charts": _layout(_chart(1, 48, 416), _chart(2, 496, 416), _BELOW),
    "Three columns": _layout(_column(1, 48), _column(2, 342), _column(3, 636)),
}
"""Each layout's placeholders by name. A placeholder's index is its place here."""


def blank() -> io.BytesIO:
    """A presentation with no slides. python-pptx's own is 4:3 in every layout, and cannot make new ones."""
    numbers = range(1, len(LAYOUTS) + 1)
    layouts = [("slideLayout", f"slideLayouts/slideLayout{number}.xml") for number in numbers]
    master, theme = ("slideMaster", "slideMasters/slideMaster1.xml"), ("theme", "theme/theme1.xml")
    settings = [(name, f"{name}.xml") for name in _SETTINGS]
    parts = {
        "[Content_Types].xml": xml("types", parts=[master, *settings, *layouts]),
        "_rels/.rels": xml("links", links=[("officeDocument", "presentation.xml")], folder="ppt/"),
        "ppt/presentation.xml": xml("presentation", width=WIDTH, height=HEIGHT),
        "ppt/_rels/presentation.xml.rels": xml("links", links=[master, theme, *settings], folder=""),
        **{f"ppt/{name}.xml": xml("settings", root=root) for name, root in _SETTINGS.items()},
        "ppt/theme/theme1.xml": xml("theme"),
        f"ppt/{master[1]}": xml("master", boxes=_MASTER, layouts=numbers, spacing=SPACING),
        "ppt/slideMasters/_rels/slideMaster1.xml.rels": xml("links", links=[*layouts, theme], folder="../"),
    }
    for number, (name, boxes) in zip(numbers, LAYOUTS.items(), strict=True):
        parts[f"ppt/slideLayouts/slideLayout{number}.xml"] = xml("layout", name=name, boxes=boxes)
        parts[f"ppt/slideLayouts/_rels/slideLayout{number}.xml.rels"] = xml("links", links=[master], folder="../")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file


def xml(template: str, **values: Any) -> bytes:
    """One of the templates beside this file, with its values escaped."""
    return _templates().get_template(f"{template}.xml").render(values).encode()


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("hintjax.report.slides")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["emu"] = Pt
    return environment
