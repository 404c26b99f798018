"""From a template to one offline page. Everything is escaped unless a template says otherwise."""

from pathlib import Path
from typing import Any

import jinja2
import vl_convert

from pushback.report import text
from pushback.report.drawing import VEGA_LITE, Figure
from pushback.storage.formats import FORMAT_VERSION

TEMPLATES = Path(__file__).parent / "templates"


def page_of(template: str, figures: dict[str, Figure], **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": True}
    return environment.get_template(template).render(
        format_version=FORMAT_VERSION,
        text=text,
        figures=figures,
        specs={name: figure.spec() for name, figure in figures.items()},
        vega=vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", VEGA_LITE) if figures else None,
        **values,
    )
