# The terms that `pincite summarize` gives. The questions and examples are model-written, and no lawyer has reviewed them.
name: Key terms
builds_on: commercial
items:
  - title: Parties
    question: Who are the parties to this agreement?
    type: party

  - title: Date
    question: What is the date of this agreement?
    like: Agreement Date
    type: date

  - title: Purpose
    question: Does the text say what one party is engaged, appointed or licensed to do, or what is sold?
    examples:
      - WHEREAS, Company desires to engage Provider to perform certain services, and Provider is willing to provide them on the terms of this Agreement.
      - WHEREAS, Buyer wishes to purchase the Products from Supplier, and Supplier desires to manufacture and sell them to Buyer.
      - WHEREAS, Licensee desires to obtain, and Licensor is willing to grant, a license to use the Licensed Technology.
      - WHEREAS, the parties wish to establish a strategic alliance to develop, market and promote the Products.
      - The purpose of this Agreement is to set out the terms on which the parties will cooperate in the venture.
      - Company hereby appoints Distributor, and Distributor accepts appointment, as distributor of the Products in the Territory.
      - The Company hereby engages the Consultant to provide the services described in Exhibit A.
      - Sponsor desires to sponsor the Event, and to promote its products on the Site.
    counter_examples:
      - WHEREAS, Company is a corporation engaged in the business of software.
      - NOW, THEREFORE, in consideration of the mutual covenants and promises herein, the parties agree as follows.
      - If a party desires to terminate or to assign this Agreement, it shall give notice to the other.
      - Confidential Information may be used only for the purpose of this Agreement.

  - title: Start
    question: On what date does this agreement take effect?
    like: Effective Date
    type: date

  - title: End of term
    question: When does the initial term of this agreement end?
    like: Expiration Date
    type: date

  - title: Renewal
    question: For how long does this agreement renew after its initial term?
    like: Renewal Term
    type: duration
    fields:
      automatic: Does the agreement renew or continue automatically?

  - title: Notice to stop renewal
    question: How much notice must be given to stop this agreement from renewing?
    like: Notice Period to Terminate Renewal
    type: duration

  - title: Price or fees
    question: What price, fees or other compensation must be paid?
    type: text

  - title: Payment due
    question: When must payment be made?
    type: text

  - title: Revenue share
    question: Must a party pay the other a share of its revenue or profit?
    like: Revenue/Profit Sharing
    fields:
      amount: What share or royalty must be paid?

  - title: Minimum commitment
    question: Must a party buy, sell, deliver or pay a minimum amount?
    fields:
      who: Which party must meet the minimum?
      amount: What is the minimum amount?

  - title: Termination for convenience
    question: May a party end this agreement without cause, just by giving notice?
    fields:
      who: Which party may terminate the agreement without cause?
      notice: How much notice must be given to terminate without cause?

  - title: Termination for breach
    question: May a party terminate this agreement if the other breaches it?
    examples:
      - Either party may terminate this Agreement if the other party materially breaches it and fails to cure the breach within thirty (30) days after written notice.
      - If either party defaults in the performance of any material obligation and the default is not remedied within sixty days, the non-defaulting party may terminate this Agreement.
      - Company shall have the right to terminate this Agreement immediately for cause if Distributor fails to comply with any of its terms.
      - This Agreement may be terminated by the non-breaching party in the event of a material breach that remains uncured.
    counter_examples:
      - Either party may terminate this Agreement at any time, without cause, upon thirty days' written notice.
      - A waiver of any breach or default is not a waiver of any later breach.
      - Termination of this Agreement shall not relieve a party of liability for any earlier breach.

  - title: Cap on liability
    question: Is a party's liability limited in amount, kind or time?
    fields:
      amount: To what amount is liability limited?

  - title: Uncapped liability
    question: Is any liability left without a limit?

  - title: Indemnity
    question: Must a party indemnify the other?
    fields:
      who: Which party must indemnify the other?
    examples:
      - Supplier shall indemnify, defend and hold harmless Customer and its officers, directors and employees from and against all claims, losses, damages and expenses arising out of its negligence or breach.
      - Each party agrees to indemnify and hold the other harmless against any third-party claim resulting from its breach of this Agreement.
      - Licensor will defend and indemnify Licensee against any claim that the Software infringes a patent or copyright.
    counter_examples:
      - The indemnified party shall give the indemnifying party prompt written notice of the claim, and control of its defense.
      - The limitations of liability do not apply to a party's indemnification obligations.

  - title: Assignment restricted
    question: Does assigning this agreement need the other party's consent, or notice to it?
    like: Anti-Assignment
    fields:
      who: Which party may not assign the agreement?
      consent: What is needed before the agreement may be assigned?

  - title: Change of control
    question: Does a merger or a change in a party's ownership need consent or notice, or allow termination?
    fields:
      who: Which party's merger or change of control is restricted?

  - title: Governing law
    question: Which state's or country's law governs this agreement?
    type: text
