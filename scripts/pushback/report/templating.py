"""From a template to one offline page. Everything is escaped unless a template says otherwise."""

from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert

from pushback.provenance import FORMAT_VERSION
from pushback.report import text
from pushback.report.drawing import Figure

TEMPLATES = Path(__file__).parent / "templates"


def page_of(template: str, figures: dict[str, Figure], **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": True}
    bundle = "window.vegaEmbed = vegaEmbed;", alt.SCHEMA_VERSION.rpartition(".")[0]
    return environment.get_template(template).render(
        format_version=FORMAT_VERSION,
        text=text,
        figures=figures,
        specs={name: figure.spec() for name, figure in figures.items()},
        vega=vl_convert.javascript_bundle(*bundle) if figures else None,
        **values,
    )
