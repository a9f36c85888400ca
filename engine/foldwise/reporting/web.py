"""The report as one web page that needs no other file and no network."""

from base64 import b64encode
from functools import cache
from importlib import resources
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from foldwise.reporting.cells import printable
from foldwise.reporting.document import Document, Images
from foldwise.reporting.typesetting import typeset


def template_text(name: str) -> str:
    return (resources.files("foldwise_resources") / "report" / name).read_text(encoding="utf-8")


@cache
def _templates() -> Environment:
    return Environment(
        loader=FunctionLoader(template_text),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def fragment(macro: str, *parts: Any) -> str:
    """One macro of blocks.html, for a renderer that lays out its own pages."""
    return printable(str(getattr(_templates().get_template("blocks.html").module, macro)(*parts)))


def rendered(template: str, **parts: Any) -> bytes:
    return printable(_templates().get_template(template).render(parts)).encode()


def as_html(document: Document, images: Images) -> bytes:
    return rendered(
        "page.html", document=document, typeset=typeset, image=lambda block: b64encode(images(block)).decode()
    )
