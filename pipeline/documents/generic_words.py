"""Words that any contract or company may have in its name, and which therefore identify none."""

from pincite.retrievers.terms import STOP_WORDS

# What each kind of document calls itself.
KINDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("agreement", "contract", "document", "deal"), ()),
    **{kind: (kind,) for kind in "addendum amendment deed indenture memorandum merger policy undertaking".split()},
    **dict.fromkeys(("licence", "license"), ("licence", "license")),
    "lease": ("lease", "tenancy"),
    "mou": ("mou", "memorandum"),
    "msa": ("msa", "master"),
    "nda": ("nda", "disclosure", "nondisclosure", "confidentiality"),
    "sow": ("sow", "statement"),
}
SUFFIXES = frozenset("ag bv co company corp corporation gmbh inc limited llc llp lp ltd nv plc pte pty sa".split())
_ROLES = """acquirer agent borrower buyer client consultant contractor counterparty customer discloser disclosing
    distributor employee employer landlord lender lessee lessor licensee licensor parent parties party provider
    purchaser receiving recipient seller supplier target tenant third vendor""".split()
_DESCRIPTIONS = """acquisition confidential confidentiality current disclosure executed existing latest mutual non
    nondisclosure one original privacy signed two way""".split()
# Words that may stand in a reference without telling one company's document from another's.
GENERIC = frozenset((*KINDS, *SUFFIXES, *_ROLES, *_DESCRIPTIONS, *STOP_WORDS))
