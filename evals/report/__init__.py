"""A report as JSON, and as one HTML page that needs nothing else."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pincite.evals.report.charts import Point, chart, shade
from pincite.evals.run import REPORTS, Run

NAMES = {"none": "no scaling", "yarn": "YaRN", "ntk": "NTK", "linear": "linear scaling", "server": "the server"}


def write_report(kind: str, report: dict[str, Any], run: Run) -> dict[str, Any]:
    """Returns the report as its JSON reads back."""
    text = json.dumps({"kind": kind} | report, indent=1)
    plain = json.loads(text, parse_float=lambda digits: float(f"{float(digits):.6g}"))
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    pages.globals |= {"Point": Point, "chart": chart, "shade": shade, "names": NAMES}
    pages.filters["number"] = lambda value: f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    page = pages.get_template(f"{kind}.html").render(plain)
    for name, content in zip(REPORTS, (json.dumps(plain, indent=1), page), strict=True):
        with run.outputs.writing(run.folder / name) as draft:
            draft.write_text(content, "utf-8", errors="replace")
    return dict(plain)
