"""From a template to one offline page. Everything is escaped unless a template says otherwise."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import vl_convert

from pushback.report import text
from pushback.report.drawing import VEGA_LITE, Figure
from pushback.storage.formats import FORMAT_VERSION

TEMPLATES = Path(__file__).parent / "templates"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": True}
    return environment


@cache
def _vega() -> str:
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", VEGA_LITE)


def page_of(template: str, figures: dict[str, Figure], **values: Any) -> str:
    return (
        _environment()
        .get_template(template)
        .render(
            format_version=FORMAT_VERSION,
            text=text,
            figures=figures,
            contents=[],  # each section's heading adds itself
            specs={name: figure.spec() for name, figure in figures.items()},
            vega=_vega() if figures else None,
            **values,
        )
    )
