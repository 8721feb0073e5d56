"""A layout's placeholders: where each is, and the type that it inherits from the master."""

from dataclasses import dataclass
from typing import Any, Self

from pptx.enum.shapes import PP_PLACEHOLDER

from d2s_eval.engine.presenting.measuring import Box, TextStyle
from d2s_eval.readers.decks.powerpoint import EMU_A_POINT

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
BODIES = (PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.BODY)


@dataclass(frozen=True)
class Placeholder:
    index: int
    box: Box
    style: TextStyle
    fill: Any  # The XML of its text's colour, if it has one.

    @classmethod
    def of(cls, placeholder: Any, layout: Any) -> Self:
        is_title = placeholder.placeholder_format.type in TITLES
        kind, master = "title" if is_title else "body", layout.slide_master.element
        shapes = [placeholder.element, *master.xpath(f".//p:sp[.//p:ph[@type='{kind}']]")]

        def inherited(path: str) -> Any:
            own = [found for shape in shapes for found in shape.xpath(f".//a:lstStyle/a:lvl1pPr/{path}")]
            return next(iter(own + master.xpath(f".//p:{kind}Style/a:lvl1pPr/{path}")), None)

        def inset(side: str, default: float) -> float:
            found = [value for shape in shapes for value in shape.xpath(f".//a:bodyPr/@{side}Ins")]
            return int(found[0]) / EMU_A_POINT if found else default

        def spacing(name: str) -> tuple[float, float]:
            """Return a spacing in lines, and in points."""
            given = inherited(f"a:{name}/*")
            if given is None:
                return 0, 0
            value = given.get("val")
            if given.tag.endswith("Pts"):
                return 0, int(value) / 100
            return float(value[:-1]) / 100 if value.endswith("%") else int(value) / 100_000, 0

        size = min(max(int(inherited("a:defRPr/@sz") or 1800) / 100, 1), 200)
        leading, fixed_leading = spacing("lnSpc")
        style = TextStyle(
            size,
            is_bold=inherited("a:defRPr/@b") in ("1", "true"),
            is_capitals=inherited("a:defRPr/@cap") in ("all", "small"),
            tracking=max(int(inherited("a:defRPr/@spc") or 0) / 100, 0),
            leading=leading or 1,
            fixed_leading=fixed_leading,
            gap=sum(1.2 * size * lines + points for lines, points in map(spacing, ("spcBef", "spcAft"))),
            side_margins=inset("l", 7.2) + inset("r", 7.2) + int(inherited("@marL") or 0) / EMU_A_POINT,
            end_margins=inset("t", 3.6) + inset("b", 3.6),
        )
        edges = (placeholder.left, placeholder.top, placeholder.width, placeholder.height)
        box = Box(*((edge or 0) / EMU_A_POINT for edge in edges))
        return cls(placeholder.placeholder_format.idx, box, style, inherited("a:defRPr/a:solidFill"))

    @property
    def area(self) -> float:
        return self.box.width * self.box.height


def placeholders_of(layout: Any, kinds: tuple[PP_PLACEHOLDER, ...]) -> list[Placeholder]:
    """List a layout's placeholders of these kinds, the largest first."""
    found = (
        Placeholder.of(each, layout) for each in layout.placeholders if each.placeholder_format.type in kinds
    )
    return sorted((each for each in found if each.area), key=lambda each: -each.area)
