# What a buyer looks for in a target's contracts. Give the target's name as --party, and a flag means "against it".
# The questions, rules and fallbacks are model-written, and no lawyer has reviewed them.
name: Due diligence
builds_on: commercial
items:
  - title: Change of control
    question: Does a merger or a change in a party's ownership need consent or notice, or allow termination?
    fields:
      who: Which party's merger or change of control is restricted?
    rule: {forbidden: true, only_if: us, severity: high, says: "A change of control is restricted for {who}"}
    fallback: >-
      A merger or a change in the ownership or control of a party needs no consent, and gives no right to terminate
      this Agreement.
    comment: We ask that a change of ownership leave the agreement in place.

  - title: Assignment restricted
    question: Does assigning this agreement need the other party's consent, or notice to it?
    like: Anti-Assignment
    fields:
      who: Which party may not assign the agreement?
      consent: What is needed before the agreement may be assigned?
    rule: {forbidden: true, only_if: us, severity: high, says: "Assignment is restricted for {who}"}
    fallback: >-
      Neither party may assign this Agreement without the other party's prior written consent, except to an affiliate
      or to a successor to all or substantially all of the business to which this Agreement relates.
    comment: We ask to be able to assign within our group, and on a sale of the business.

  - title: Termination for convenience
    question: May a party end this agreement without cause, just by giving notice?
    fields:
      who: Which party may terminate the agreement without cause?
      notice: How much notice must be given to terminate without cause?
    rule: {forbidden: true, only_if: them, severity: high, says: "Termination without cause is open to {who}"}
    fallback: >-
      Either party may terminate this Agreement without cause by giving the other at least one hundred and eighty
      (180) days' written notice.
    comment: We ask that this right be mutual, with enough notice to plan for it.

  - title: Exclusivity
    question: Must a party deal only with the other, or is an exclusive right granted?
    fields:
      who: Which party grants the exclusive right, or must deal only with the other?
      scope: What does the exclusivity cover?
    rule: {forbidden: true, only_if: us, severity: high}

  - title: Non-compete
    question: Is a party barred from competing with the other, or from a line of business or a territory?
    fields:
      who: Which party may not compete?
      period: For how long may the party not compete?
    rule: {forbidden: true, only_if: us, severity: high, says: "A non-compete binds {who}"}

  - title: Most favoured terms
    question: Must one party be given terms at least as good as those given to anyone else?
    like: Most Favored Nation
    fields:
      who: Which party must offer its best terms?
    rule: {forbidden: true, only_if: us, says: "A most-favoured clause binds {who}"}
    fallback: >-
      Nothing in this Agreement restricts the prices or terms that either party may offer to others.
    comment: We cannot tie these terms to those of our other contracts.

  - title: Right of first refusal
    question: Does a party have a right of first refusal, first offer or first negotiation?
    like: Rofr/Rofo/Rofn
    fields:
      who: Which party has the right of first refusal, offer or negotiation?
      scope: What is the right over?
    rule: {forbidden: true, only_if: them, says: "A right of first refusal or offer is held by {who}"}

  - title: Minimum commitment
    question: Must a party buy, sell, deliver or pay a minimum amount?
    fields:
      who: Which party must meet the minimum?
      amount: What is the minimum amount?
    rule: {forbidden: true, only_if: us, says: "A minimum commitment binds {who}"}

  - title: Transfer of intellectual property
    question: Does intellectual property made by one party pass to the other?
    like: IP Ownership Assignment
    fields:
      who: Which party will own the intellectual property?
    rule: {forbidden: true, only_if: them, says: "Intellectual property passes to {who}"}

  - title: Cap on liability
    question: Is a party's liability limited in amount, kind or time?
    fields:
      amount: To what amount is liability limited?
      who: Which party's liability is limited?
    rule: {required: true, only_if: us, says: "Liability is limited only for {who}"}
    fallback: >-
      Each party's total liability under this Agreement shall not exceed the amounts paid or payable under it in the
      twelve (12) months before the claim arose, except for liability that the law does not allow to be limited.
    comment: We propose a mutual limit on liability.

  - title: Uncapped liability
    question: Is any liability left without a limit?
    fields:
      who: Which party's liability is left without a limit?
    rule: {forbidden: true, only_if: us, says: "Liability is uncapped for {who}"}

  - title: End of term
    question: When does the initial term of this agreement end?
    like: Expiration Date
    type: date
