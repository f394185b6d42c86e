"""Amounts, percentages, durations and dates in English and Chinese, and exact arithmetic on them.

A number is read whole or not at all.
"""

from pincite.pipeline.quantities.digits import DecimalMark
from pincite.pipeline.quantities.finding import (
    decimal_mark_of,
    find_numbers,
    find_quantities,
    plain_figures,
    sole_quantity,
    unread_numbers,
)
from pincite.pipeline.quantities.quantity import Incompatible, Quantity, QuantityMatch

__all__ = [
    "DecimalMark",
    "Incompatible",
    "Quantity",
    "QuantityMatch",
    "decimal_mark_of",
    "find_numbers",
    "find_quantities",
    "plain_figures",
    "sole_quantity",
    "unread_numbers",
]
