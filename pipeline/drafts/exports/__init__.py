"""A comparison as a file."""

import json

from pincite.pipeline.drafts.comparison import Comparison

FORMATS = (".docx", ".xlsx", ".md", ".json")


def rendered(comparison: Comparison, suffix: str) -> bytes:
    if suffix == ".docx":
        from pincite.pipeline.drafts.exports.redline import redline

        return redline(comparison)
    from pincite.pipeline.drafts.exports.lists import markdown, workbook

    if suffix == ".xlsx":
        return workbook(comparison)
    text = markdown(comparison) if suffix == ".md" else json.dumps(comparison.as_dict(), ensure_ascii=False, indent=2)
    return text.encode(errors="replace")
