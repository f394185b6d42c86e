"""Small model-written contracts."""

SERVICES = """SERVICES AGREEMENT

This Services Agreement is made on 1 February 2023 between Alder Systems Ltd (the "Supplier") \
and Brill Foods Inc. (the "Customer").

1. Fees

1.1 The monthly fee is $8,000.

1.2 A late charge is 3% of the overdue amount, but never more than $1,000.

2. Termination

2.1 The Customer may terminate this Agreement on 30 business days' notice.

2.2 The Supplier may terminate this Agreement if:

(a) the Customer is insolvent; or

(b) an invoice is 60 days overdue.
"""
AMENDMENT = """AMENDMENT NO. 1

This Amendment is made on 5 January 2024 between Alder Systems Ltd and Brill Foods Inc. \
to the Services Agreement dated 1 February 2023.

1. In Section 1.1, "$8,000" is replaced with "$9,500".
"""
LETTER = """Alder Systems Ltd

3 March 2025

To Brill Foods Inc.

We write about the Services Agreement dated 1 February 2023. It now runs until 31 December 2030.
"""


def padded(text, clauses=150):
    """Too long to be given whole. Its last clause is on escrow."""
    filler = (
        f"{n}. Topic {n}\n\n{n}.1 The parties shall keep record number {n} of the widgets in good order at their own"
        " offices and shall show it when asked.\n"
        for n in range(3, clauses)
    )
    return "\n".join([text, *filler, f"{clauses}. Deposit\n\n{clauses}.1 The source code is held by Quill Escrow.\n"])


def lease(tenant, *clauses):
    opening = f'LEASE\n\nThis Lease is made on 1 May 2022 between Orla Estates Ltd (the "Landlord") and {tenant} Ltd.'
    return padded(
        "\n\n".join([opening, "1. Terms", *(f"1.{n} {each}" for n, each in enumerate(clauses, 1))]) + "\n", 40
    )
