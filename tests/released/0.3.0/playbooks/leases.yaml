# Model-written.
taught: leases.taught.npz
items:
  - title: Animals
    question: Are pets forbidden?
    examples:
      - No animals may be kept on the premises.
