"""A model-written contract, and drafts of it."""

from pincite.pipeline.documents.formats.extraction import ReadOptions
from pincite.pipeline.drafts.sources import from_bytes

CONTRACT = """SERVICES AGREEMENT

This Agreement is made on 5 May 2024 between Alder Works Ltd (the "Supplier") and Birch Foods LLC (the "Customer").

1. Definitions

1.1 "Services" means the cleaning of the Customer's kitchens.

1.2 "Fees" means $1,500 for each month.

2. Payment

2.1 The Customer shall pay the Fees within thirty (30) days of each invoice.

2.2 The Supplier may suspend the Services if the Customer breaches Section 2.1.

3. Liability

3.1 The Supplier shall not be liable for:

(a) loss of profit or of goodwill, however it arises; or

(b) damage to food that was stored in an open container.

4. Governing Law. This agreement is governed by the laws of England.
"""


def draft(text, kind="text"):
    return from_bytes(f"draft.{kind}", kind, text if isinstance(text, bytes) else text.encode(), ReadOptions())


def run(words):
    return f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>'
