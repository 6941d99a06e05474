"""TeX as MathML, which browsers typeset with no script and no download."""

import html
import re
from xml.etree.ElementTree import Element, tostring

TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "menclose", "msub", "msup", "msubsup", "munder", "mover"),
    *("munderover", "mtable", "mtr", "mtd"),
}
ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "accent", "columnalign", "notation"),
    *("alttext", "lspace", "rspace"),
    *("stretchy", "fence", "form", "movablelimits", "linethickness", "minsize", "maxsize", "width"),
}

_MAX_CHARACTERS = 4000
_FUNCTIONS = ("log", "ln", "exp", "sin", "cos", "tan", "tanh", "det")
# A few macros that call each other can expand to any size.
_DEFINES_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)")
# What Jupyter accepts, in the words that the converter and browsers know.
_REWRITES = [
    (re.compile(r"(\\begin|\\end)\{(?:align|aligned|eqnarray|gather)\*?\}"), r"\1{align*}"),
    (re.compile(r"\\newline\b"), r"\\\\"),
    (re.compile(r"\\arg(?![a-zA-Z])"), r"\\operatorname{arg}"),
    (re.compile(r"\\label\{[^{}]*\}|\\nonumber|\\notag"), ""),
    (re.compile(r"\\tag\*?\{([^{}]*)\}"), r"\\qquad\\text{(\1)}"),
    (re.compile(r"(\\math(?:bb|bf|cal|scr|frak)) +(\w)"), r"\1{\2}"),
]


def typeset(tex: str, *, is_block: bool) -> str | None:
    """None for a formula that cannot be typeset. The result still has to be sanitized."""
    from latex2mathml.converter import convert_to_element

    if len(tex) > _MAX_CHARACTERS or _DEFINES_MACRO.search(tex):
        return None
    for pattern, replacement in _REWRITES:
        tex = pattern.sub(replacement, tex)
    # Browsers break a formula into lines only where it is a table.
    if is_block and r"\\" in tex and r"\begin" not in tex:
        tex = rf"\begin{{align*}}{tex}\end{{align*}}"
    try:
        math = convert_to_element(tex, display="block" if is_block else "inline")
    except Exception:  # The converter has no common class for its errors.
        return None
    # For where the page is turned into plain text.
    math.set("alttext", tex.strip())
    for element in math.iter():
        # The converter writes signs as character references, and leaves `<` as it is.
        element.text = html.unescape(element.text or "")
        _set_as_tex_does(element)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _set_as_tex_does(element: Element) -> None:
    if element.tag == "mover" and len(element) == 2 and element[1].tag == "mo":
        element.set("accent", "true")
    elif element.tag == "mo" and element.text in ("/", "|", "‖"):
        element.attrib |= {"lspace": "0", "rspace": "0"}
    elif element.tag == "mo" and element.text == "*":
        element.text = "∗"
    elif element.tag == "mi" and element.text in _FUNCTIONS:
        element.tag = "mo"
        element.attrib |= {"lspace": "0.17em", "rspace": "0.17em"}
