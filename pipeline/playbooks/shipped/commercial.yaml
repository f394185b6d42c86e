# The item titles are the 41 categories of CUAD (The Atticus Project, CC BY 4.0).
# The questions, rules and example clauses are model-written, and no lawyer has reviewed them.
name: Commercial contracts
builds_on: commercial  # The shipped scorers, taught on 199 contracts of CUAD.
items:
  - title: Document Name
    question: What is the title of this agreement?
    type: text
    examples:
      - DISTRIBUTION AGREEMENT
      - Exhibit 10.4 MASTER SERVICES AGREEMENT
      - EXECUTION VERSION LICENSE AND SUPPLY AGREEMENT by and between
      - Strategic Alliance Agreement

  - title: Parties
    question: Who are the parties to this agreement?
    type: party
    rule: required
    examples:
      - This Agreement is made by and between Alder Systems, Inc., a Delaware corporation ("Company"), and Birch Trading LLC, a Texas limited liability company ("Distributor").
      - 'BETWEEN: Corran Foods Limited, a company incorporated under the laws of England, having its registered office at 4 Mill Lane (hereinafter referred to as the "Supplier") AND Dunmore Retail plc (the "Buyer")'
      - This Agreement is entered into by and among Elm Holdings Corp., with its principal place of business at 20 Harbor Street ("Elm"), and Fay Okoro, an individual ("Consultant"), each a "Party" and collectively the "Parties".
      - 'Party A: Golden Reed Technology Co., Ltd. Party B: Hollis Media Co., Ltd.'

  - title: Agreement Date
    question: What is the date of this agreement?
    type: date
    examples:
      - This Agreement is made and entered into as of March 3, 2014 by and between the parties named below.
      - THIS AGREEMENT is made this 12th day of June, 2008, by and between
      - Dated as of October 1, 2019
      - This Services Agreement (the "Agreement"), dated January 15, 2011, is between
      - IN WITNESS WHEREOF, the parties have executed this Agreement on the 9th day of May, 2003.
    counter_examples:
      - WHEREAS, the parties entered into a Purchase Agreement dated August 2, 2001;

  - title: Effective Date
    question: On what date does this agreement take effect?
    type: date
    examples:
      - This Agreement is entered into and effective as of April 1, 2016 (the "Effective Date") by and between
      - '"Effective Date" means July 20, 2012.'
      - This Agreement shall become effective on September 1, 2005 and shall continue until terminated.
      - The term of this Agreement shall commence on February 1, 2018 (the "Commencement Date").
      - This Agreement takes effect on the date of the last signature below (the "Effective Date").
    counter_examples:
      - Within thirty (30) days after the Effective Date, Supplier shall deliver a project plan.

  - title: Expiration Date
    question: When does the initial term of this agreement end?
    type: date
    fields:
      length: How long is the initial term?
    examples:
      - The term of this Agreement shall commence on the Effective Date and shall continue for a period of three (3) years, unless earlier terminated in accordance with its terms (the "Initial Term").
      - This Agreement shall expire on December 31, 2021, unless sooner terminated or extended.
      - This Agreement shall remain in full force and effect until the fifth anniversary of the Effective Date.
      - The initial term of this Agreement is twelve (12) months beginning on the Launch Date.
      - This Agreement shall be effective as of the date hereof and shall continue in effect until terminated as provided herein.
      - '"Term" means the period beginning on January 1, 2010 and ending on June 30, 2013.'
      - Unless terminated earlier, this Agreement will continue, country by country, until the expiration of the last Royalty Term.
    counter_examples:
      - During the term of this Agreement, Distributor shall use its best efforts to promote the Products.
      - The provisions of Sections 6, 8 and 11 shall survive the expiration or termination of this Agreement.

  - title: Renewal Term
    question: For how long does this agreement renew after its initial term?
    type: duration
    fields:
      automatic: Does the agreement renew or continue automatically?
    examples:
      - Thereafter this Agreement shall automatically renew for successive one (1) year periods unless either party gives written notice of non-renewal.
      - Upon expiration of the Initial Term, this Agreement will be automatically extended for additional terms of two (2) years each (each a "Renewal Term").
      - Licensee shall have the option to renew this Agreement for one additional five (5) year term by giving written notice.
      - This Agreement shall continue from year to year thereafter, provided that its continuance is approved annually.
      - The Agreement may be renewed for a further period of twelve months upon the same terms and conditions.
    counter_examples:
      - The insurer shall give thirty days' notice of cancellation or non-renewal of the policy.

  - title: Notice Period to Terminate Renewal
    question: How much notice must be given to stop this agreement from renewing?
    type: duration
    rule: {at_most: 90 days}
    examples:
      - This Agreement shall renew automatically unless either party notifies the other in writing of its intention not to renew at least sixty (60) days prior to the end of the then-current term.
      - The term shall be extended for successive one-year terms unless either party gives notice of termination not less than ninety (90) days before the expiration of the Initial Term or any Renewal Term.
      - Either party may elect not to renew this Agreement by giving six (6) months' written notice before the renewal date.
      - It will be automatically renewed each year unless cancelled by written notice thirty days prior to the anniversary date.
    counter_examples:
      - Either party may terminate this Agreement if the other fails to cure a material breach within thirty (30) days after written notice.

  - title: Governing Law
    question: Which state's or country's law governs this agreement?
    type: text
    rule: required
    examples:
      - This Agreement shall be governed by and construed in accordance with the laws of the State of New York, without regard to its conflict of laws principles.
      - The validity, interpretation and performance of this Agreement shall be determined under the internal laws of the State of California.
      - This Agreement and any dispute arising out of it is governed by English law.
      - The laws of the Province of Ontario and the federal laws of Canada applicable therein govern this Agreement.
      - This Contract shall be construed, interpreted and enforced according to the laws of the People's Republic of China.
      - Delaware law applies to this Agreement, without giving effect to any choice of law rule.
    counter_examples:
      - Company is a corporation duly organized, validly existing and in good standing under the laws of the State of Delaware.
      - Each party submits to the exclusive jurisdiction of the state and federal courts located in Cook County, Illinois.
      - Each party shall comply with all applicable laws and regulations in performing this Agreement.

  - title: Most Favored Nation
    question: Must one party be given terms at least as good as those given to anyone else?
    type: clause
    fields:
      who: Which party must offer its best terms?
    rule: {forbidden: true, only_if: us, says: "A most-favoured clause binds {who}"}
    examples:
      - If Supplier offers any other customer a lower price or more favorable terms for comparable products, Supplier shall extend the same price and terms to Buyer.
      - The fees charged hereunder shall be no less favorable than the fees charged to any other similarly situated third party.
      - Company shall be treated as a most favored customer and shall receive the lowest rates made available to any other distributor.
      - Should Licensor grant a third party a license at a lower royalty rate, Licensee shall be entitled to the benefit of that lower rate.

  - title: Non-Compete
    question: Is a party barred from competing with the other, or from a line of business or a territory?
    type: clause
    fields:
      who: Which party may not compete?
      period: For how long may the party not compete?
    rule: {forbidden: true, only_if: us, says: "A non-compete binds {who}"}
    examples:
      - During the Term and for two (2) years thereafter, Distributor shall not, directly or indirectly, manufacture, sell, promote or distribute any products that compete with the Products.
      - Consultant will not own, manage, operate, be employed by or have any interest in any Competing Business within the Territory.
      - Neither party nor its Affiliates shall develop or commercialize any Competing Product in the Field during the Term.
      - Franchisee agrees not to engage in any business similar to or competitive with the franchised business within ten miles of the premises.
      - Company shall not enter into any advertising, sponsorship or promotional agreement with a competitor of Sponsor.
      - Reseller shall not solicit orders for or sell the Products outside the Territory.

  - title: Exclusivity
    question: Must a party deal only with the other, or is an exclusive right granted?
    type: clause
    fields:
      who: Which party grants the exclusive right, or must deal only with the other?
      scope: What does the exclusivity cover?
    rule: {forbidden: true, only_if: us}
    examples:
      - Company hereby appoints Distributor as its sole and exclusive distributor of the Products in the Territory.
      - Buyer shall purchase all of its requirements for the Product exclusively from Supplier.
      - Licensor hereby grants to Licensee an exclusive (even as to Licensor) license to develop, make, use and sell the Licensed Products in the Field.
      - During the Term, Company shall not appoint any other agent or grant to any third party the right to market or sell the Products in the Territory.
      - Sponsor shall be the exclusive provider of such services on the Site, and no other provider will be promoted there.
      - Athlete grants Company the exclusive right to use the Athlete's endorsement in connection with the Products during the Contract Period.
      - Manufacturer shall not manufacture or supply the Product for any person other than Customer.
    counter_examples:
      - Company appoints Reseller as a non-exclusive reseller of the Products.
      - The foregoing states the sole and exclusive remedy of Customer.
      - The courts of New York shall have exclusive jurisdiction.
      - All such materials remain the sole and exclusive property of Company.

  - title: No-Solicit of Customers
    question: Is a party barred from approaching the other's customers or partners?
    type: clause
    fields:
      who: Which party may not solicit the other's customers?
    examples:
      - During the Term and for twelve months afterwards, Agent shall not directly or indirectly solicit, divert or take away any customer or client of the Company.
      - Neither party shall induce or attempt to induce any customer, supplier or licensee of the other to cease doing business with it.
      - Provider shall not use Member information to target or solicit Members for competing services.
      - Distributor will not contact or accept business from any account introduced by Company, or interfere with Company's relationship with its customers.

  - title: Competitive Restriction Exception
    question: Is there a carve-out from a non-compete, exclusivity or customer non-solicit?
    type: clause
    examples:
      - Notwithstanding the foregoing, ownership of less than five percent (5%) of the outstanding stock of a publicly traded company shall not be a violation of this covenant not to compete.
      - The exclusivity granted above shall not prevent Company from selling the Products directly to its existing customers in the Territory.
      - The restrictions in this Section shall not apply to any Competing Product of an acquirer that existed before the acquisition.
      - Notwithstanding the exclusive rights granted herein, Licensor retains the right to use the technology for internal research purposes.
      - If Supplier is unable to meet Buyer's requirements, Buyer may purchase the Product from an alternative source without breaching its exclusivity obligations.

  - title: No-Solicit of Employees
    question: Is a party barred from recruiting or hiring the other's staff?
    type: clause
    fields:
      who: Which party may not solicit or hire the other's employees?
      period: For how long may employees not be solicited?
    examples:
      - During the Term and for one (1) year thereafter, neither party shall solicit for employment or hire any employee of the other party without its prior written consent.
      - Consultant shall not, directly or indirectly, recruit, induce or encourage any employee or contractor of the Company to leave his or her employment.
      - You agree not to employ or seek to employ any person who is or was within the previous six months employed by us.
      - Customer will not offer employment to or entice away any personnel of Provider who performed the Services.

  - title: Non-Disparagement
    question: Must a party refrain from speaking ill of the other?
    type: clause
    examples:
      - Neither party shall make any statement that disparages, defames or is derogatory to the other party or its products.
      - Licensee shall not do anything that would tarnish, denigrate or bring into disrepute the name, goodwill or reputation of Licensor.
      - Talent will not make any negative or disparaging remarks, publicly or privately, about the Company, its officers or its brands.
      - Affiliate shall not portray Company in a false, misleading or unfavorable light.

  - title: Termination for Convenience
    question: May a party end this agreement without cause, just by giving notice?
    type: clause
    fields:
      who: Which party may terminate the agreement without cause?
      notice: How much notice must be given to terminate without cause?
    examples:
      - Either party may terminate this Agreement at any time, with or without cause, upon thirty (30) days' prior written notice to the other party.
      - Customer may terminate this Agreement for convenience by giving ninety (90) days written notice.
      - This Agreement may be terminated by either party for any reason or no reason on sixty days' notice.
      - Licensee shall have the right to terminate this Agreement in its entirety, in its sole discretion, upon six (6) months' prior written notice.
      - This Agreement may be terminated at any time, without the payment of any penalty, by either party on 60 days' written notice.
      - After the first year, either party may cancel this Agreement by giving the other three months' notice in writing.
    counter_examples:
      - Either party may terminate this Agreement upon written notice if the other party materially breaches this Agreement and fails to cure the breach within thirty (30) days.
      - Either party may terminate this Agreement immediately by written notice if the other becomes insolvent, files for bankruptcy or makes an assignment for the benefit of creditors.
      - This Agreement may be terminated at any time by mutual written agreement of the parties.
      - If the force majeure event continues for more than ninety (90) days, either party may terminate this Agreement upon written notice.
      - Company may terminate this Agreement immediately for cause upon notice in the event of any of the following.

  - title: Rofr/Rofo/Rofn
    question: Does a party have a right of first refusal, first offer or first negotiation?
    type: clause
    fields:
      who: Which party has the right of first refusal, offer or negotiation?
      scope: What is the right over?
    examples:
      - Distributor shall have a right of first refusal to distribute any new products developed by Company.
      - Before offering the rights to any third party, Licensor shall first offer them to Licensee, which shall have thirty (30) days to accept the offer.
      - Company grants Partner an exclusive right of first negotiation, and the parties shall negotiate in good faith for ninety days before Company may negotiate with any third party.
      - If Owner receives a bona fide offer from a third party, Buyer shall have the option to match that offer and purchase on the same terms and conditions.
      - If Sponsor does not exercise its option within the option period, Company shall be free to enter into an agreement with a third party on terms no more favorable than those offered to Sponsor.

  - title: Change of Control
    question: Does a merger or a change in a party's ownership need consent or notice, or allow termination?
    type: clause
    fields:
      who: Which party's merger or change of control is restricted?
    examples:
      - Company may terminate this Agreement upon written notice if Distributor undergoes a Change of Control.
      - A party shall notify the other in writing within ten (10) days after any change of control, merger or sale of substantially all of its assets.
      - Any merger, consolidation or transfer of more than fifty percent (50%) of the voting stock of Licensee shall be deemed an assignment requiring Licensor's consent.
      - If a party is acquired by or merges with a competitor of the other party, the other party may terminate this Agreement.
      - Supplier may terminate immediately if there is a material change in the ownership, management or control of Reseller.
    counter_examples:
      - '"Affiliate" means any entity that controls, is controlled by or is under common control with a party, where control means ownership of more than fifty percent of the voting securities.'

  - title: Anti-Assignment
    question: Does assigning this agreement need the other party's consent, or notice to it?
    type: clause
    fields:
      who: Which party may not assign the agreement?
      consent: What is needed before the agreement may be assigned?
    examples:
      - Neither party may assign or transfer this Agreement or any of its rights or obligations hereunder without the prior written consent of the other party.
      - This Agreement shall not be assigned by Distributor, in whole or in part, by operation of law or otherwise, without Company's written approval.
      - Any attempted assignment or delegation in violation of this Section shall be null and void.
      - This Agreement is personal to Consultant and is not assignable.
      - Neither this Agreement nor any right hereunder may be assigned without consent, which shall not be unreasonably withheld, except to an Affiliate or a successor to all or substantially all of the business.
      - This Agreement shall terminate automatically in the event of its assignment.
    counter_examples:
      - This Agreement shall be binding upon and inure to the benefit of the parties and their respective successors and permitted assigns.

  - title: Revenue/Profit Sharing
    question: Must a party pay the other a share of its revenue or profit?
    type: clause
    fields:
      amount: What share or royalty must be paid?
    examples:
      - Licensee shall pay to Licensor a royalty of five percent (5%) of Net Sales of the Licensed Products.
      - The parties shall share equally (50/50) all net profits derived from the venture.
      - Company will pay Partner thirty percent (30%) of the gross advertising revenue generated from the Co-Branded Site.
      - Agent shall receive a commission equal to 10% of the net revenues received from each customer it refers.
      - Franchisee shall pay a continuing monthly fee equal to six percent of Gross Sales.
      - Profits and losses of the Joint Venture shall be divided 60% to the first party and 40% to the second party.
      - Distributor shall pay a royalty of $2.00 for each unit sold.
    counter_examples:
      - Late payments shall bear interest at the rate of one and one-half percent (1.5%) per month.
      - Within thirty days after each quarter, Licensee shall deliver a report showing Net Sales and the royalties due.

  - title: Price Restrictions
    question: Is a party's freedom to raise or lower prices limited?
    type: clause
    examples:
      - Supplier shall not increase its prices more than once per year, and no increase shall exceed three percent (3%).
      - The prices shall remain fixed for the first two years of the Term.
      - Any annual fee increase shall be capped at the percentage increase in the Consumer Price Index.

  - title: Minimum Commitment
    question: Must a party buy, sell, deliver or pay a minimum amount?
    type: clause
    fields:
      who: Which party must meet the minimum?
      amount: What is the minimum amount?
    examples:
      - Distributor shall purchase a minimum of 10,000 units of the Products during each contract year.
      - Each purchase order shall be for not less than the minimum order quantity stated in Exhibit A.
      - If Buyer fails to meet the Minimum Annual Purchase requirement, it shall pay the shortfall or Supplier may terminate its exclusivity.
      - Licensee shall pay a guaranteed minimum royalty of $100,000 per year.
      - Publisher guarantees delivery of at least 2,000,000 impressions per month.
      - Reseller must achieve the following minimum sales targets in each calendar quarter.
      - Company shall maintain no fewer than twenty (20) sales representatives and spend at least $500,000 each year on marketing the Product.
    counter_examples:
      - Supplier shall maintain insurance with minimum limits of not less than $1,000,000 per occurrence.

  - title: Volume Restriction
    question: Does use beyond a set amount cost more or need consent?
    type: clause
    examples:
      - If Customer's usage exceeds 500 gigabytes in any month, Customer shall pay an additional fee for the excess.
      - Athlete shall be available for up to two (2) personal appearances per year, each not to exceed four (4) hours.
      - Provider will furnish a maximum of forty (40) hours of support at no charge; additional hours will be billed at its standard rates.
      - Supplier is not obliged to fill orders in excess of 120% of the forecast quantity.
      - The Software may be used by no more than fifty (50) concurrent users without Licensor's consent.

  - title: IP Ownership Assignment
    question: Does intellectual property made by one party pass to the other?
    type: clause
    fields:
      who: Which party will own the intellectual property?
    examples:
      - Consultant hereby irrevocably assigns to Company all right, title and interest in and to the Work Product, including all intellectual property rights therein.
      - All Deliverables shall be deemed works made for hire and shall be the sole and exclusive property of Customer.
      - Any improvements, inventions or derivative works conceived or developed by Licensee shall be owned by Licensor, and Licensee agrees to assign them to Licensor.
      - To the extent Distributor acquires any rights in the Trademarks, it shall assign and transfer those rights to Company.
      - Developer shall execute all documents necessary to vest and perfect Client's ownership of such inventions, patents and copyrights.
    counter_examples:
      - Each party retains all right, title and interest in its own pre-existing intellectual property.
      - Licensee acknowledges that Licensor is the owner of the Marks, and that nothing herein gives Licensee any ownership interest in them.

  - title: Joint IP Ownership
    question: Do the parties own any intellectual property together?
    type: clause
    examples:
      - Inventions made jointly by employees of both parties shall be jointly owned by the parties ("Joint Inventions").
      - Each party shall own an equal, undivided interest in all Joint Intellectual Property and Joint Patents.
      - The parties shall be co-owners of all data and content developed together under this Agreement.
      - Each joint owner may exploit and license the jointly owned technology without the consent of or any duty to account to the other.
    counter_examples:
      - Nothing in this Agreement creates a partnership or joint venture between the parties.

  - title: License Grant
    question: Does one party grant the other a licence?
    type: clause
    fields:
      to: To which party is the license granted?
    examples:
      - Subject to the terms and conditions of this Agreement, Licensor hereby grants to Licensee a non-exclusive, worldwide, royalty-free license to use, reproduce, display and distribute the Licensed Content during the Term.
      - Company grants Distributor the right to use the Trademarks in the Territory solely in connection with the marketing, promotion and sale of the Products.
      - Owner hereby grants an exclusive, royalty-bearing license under the Licensed Patents and Know-How to make, have made, use, import, offer for sale and sell Products.
      - Each party grants the other a limited license to use its name, logos and marks for the purposes of this Agreement.
      - Player grants to Company the right and license to use Player's name, likeness and endorsement in advertising.
      - We grant you a limited, revocable, non-transferable right to access and use the Software for your internal business purposes.
    counter_examples:
      - Except as expressly set forth herein, no license or other right is granted by implication, estoppel or otherwise.
      - Distributor shall obtain all governmental licenses, permits and approvals needed to conduct its business.

  - title: Non-Transferable License
    question: Is the licensee barred from transferring or sublicensing its licence?
    type: clause
    examples:
      - Licensor grants Licensee a non-exclusive, non-transferable license, without the right to sublicense, to use the Software.
      - Company hereby grants a limited, personal, non-assignable, non-sublicensable right to use the Marks.
      - Licensee shall not sublicense, assign or otherwise transfer the license granted herein to any third party without Licensor's prior written consent.
      - Each party grants to the other a nonexclusive, nontransferable, royalty-free license to display its trademarks during the Term.

  - title: Affiliate License-Licensor
    question: Does the licence come from, or cover the property of, the licensor's affiliates?
    type: clause
    examples:
      - Licensor, on behalf of itself and its Affiliates, hereby grants to Licensee a license under the Licensed IP.
      - Parent hereby grants, and shall cause the other members of its Group to grant, a license to use the Retained Patents.
      - '"Licensed Technology" means all patents and know-how owned or controlled by Licensor or any of its Affiliates.'

  - title: Affiliate License-Licensee
    question: Does the licence extend to the licensee's affiliates?
    type: clause
    examples:
      - Licensor hereby grants to Licensee and its Affiliates a non-exclusive license to use the Licensed Technology.
      - Licensee may grant sublicenses of the rights granted hereunder to its Affiliates without Licensor's consent.
      - Company grants to Customer and its subsidiaries a worldwide right and license to use the Software.
      - The license is sublicensable only to the Affiliates of Licensee for so long as they remain Affiliates.

  - title: Unlimited/All-You-Can-Eat-License
    question: Does a licence allow unlimited use?
    type: clause
    examples:
      - Licensor grants Customer an enterprise-wide license for an unlimited number of users.
      - Licensee may make an unlimited number of copies of the Software and the Documentation.
      - Company shall have the unlimited right to use and exhibit the Programs, with no limit on the number of runs.

  - title: Irrevocable or Perpetual License
    question: Is a licence granted for ever, or beyond recall?
    type: clause
    examples:
      - Licensor hereby grants to Licensee a perpetual, irrevocable, worldwide, fully paid-up, royalty-free license to use the Technology.
      - Upon expiration of the Royalty Term, the licenses granted shall become fully paid, perpetual and irrevocable.
      - Contractor grants Company an irrevocable, non-exclusive license to any pre-existing materials incorporated in the Deliverables.
      - Company may use the Content in perpetuity throughout the world.
    counter_examples:
      - Each party irrevocably submits to the jurisdiction of those courts and irrevocably waives trial by jury.

  - title: Source Code Escrow
    question: Must source code be deposited with a third party for release to the other?
    type: clause
    examples:
      - Licensor shall deposit the source code of the Software with an independent escrow agent under a source code escrow agreement.
      - The escrow agent shall release the Deposit Materials to Licensee if Licensor becomes bankrupt or ceases to support the Software.
      - Upon a Release Event, Customer may use the escrowed Source Code solely to maintain the Software.
    counter_examples:
      - Licensee shall not decompile, disassemble or attempt to derive the source code of the Software.

  - title: Post-Termination Services
    question: Must a party still do something, such as hand over, supply or buy back, after this agreement ends?
    type: clause
    examples:
      - Upon expiration or termination of this Agreement, Provider shall provide transition assistance for up to six (6) months to ensure an orderly transfer of the Services to a successor provider.
      - Following termination, Distributor may continue to sell its remaining inventory of Products for a period of ninety (90) days.
      - Upon termination, Company shall repurchase all unsold Products in Distributor's inventory at the original purchase price.
      - After termination of this Agreement, Supplier shall fill all outstanding purchase orders and continue to supply the Product until a replacement is qualified.
      - On termination Licensee shall transfer and assign to Licensor all regulatory approvals, data and records relating to the Product.
      - Company shall continue to pay commissions and to support existing customers for twelve (12) months after the termination date.
      - Each party shall retain its books and records for three years following the termination or expiration of this Agreement.
    counter_examples:
      - Termination shall not affect any rights or remedies accrued before the date of termination.
      - Upon termination, all rights and licenses granted hereunder shall immediately cease.

  - title: Audit Rights
    question: May a party inspect the other's books, records or premises?
    type: clause
    fields:
      who: Which party may audit or inspect?
    examples:
      - Licensor shall have the right, upon reasonable notice and during normal business hours, to audit the books and records of Licensee to verify the amounts payable hereunder.
      - Customer or its representatives may inspect Supplier's manufacturing facilities to confirm compliance with this Agreement.
      - Such records shall be open to inspection and examination by an independent certified public accountant not more than once per calendar year.
      - If an audit reveals an underpayment of more than five percent (5%), the audited party shall bear the cost of the audit.
      - Agent shall make its books, accounts and records available for review and copying by the Company at all reasonable times upon request.
    counter_examples:
      - Buyer shall inspect each shipment within ten days of delivery and may reject nonconforming Products.

  - title: Uncapped Liability
    question: Is any liability left without a limit?
    type: clause
    fields:
      who: Which party's liability is left without a limit?
    rule: {forbidden: true, only_if: us, says: "Liability is uncapped for {who}"}
    examples:
      - The foregoing limitations of liability shall not apply to a party's indemnification obligations, breach of confidentiality, gross negligence or willful misconduct.
      - EXCEPT FOR BREACHES OF CONFIDENTIALITY AND THE INDEMNIFICATION OBLIGATIONS UNDER SECTION 9, NEITHER PARTY SHALL BE LIABLE FOR ANY INDIRECT OR CONSEQUENTIAL DAMAGES.
      - Nothing in this Agreement limits or excludes either party's liability for death or personal injury caused by negligence, or for fraud.
      - Except for liability arising from infringement of intellectual property or intentional misconduct, each party's total liability shall not exceed the fees paid.

  - title: Cap on Liability
    question: Is a party's liability limited in amount, kind or time?
    type: clause
    fields:
      amount: To what amount is liability limited?
    rule: required
    examples:
      - IN NO EVENT SHALL EITHER PARTY BE LIABLE TO THE OTHER FOR ANY INDIRECT, INCIDENTAL, SPECIAL, PUNITIVE OR CONSEQUENTIAL DAMAGES, INCLUDING LOST PROFITS, EVEN IF ADVISED OF THE POSSIBILITY OF SUCH DAMAGES.
      - Supplier's total aggregate liability under this Agreement shall not exceed the amounts paid by Customer in the twelve (12) months preceding the claim.
      - No action arising out of this Agreement may be brought more than one (1) year after the cause of action accrued.
      - Company's sole liability, and Buyer's sole and exclusive remedy, shall be limited to repair, replacement or refund of the purchase price.
      - Neither party shall be liable for loss of profits, loss of business or loss of goodwill, whether in contract, tort or otherwise, arising from this Agreement or its termination.
    counter_examples:
      - Neither party shall be liable for any delay or failure to perform caused by acts of God, war, fire, strikes or other causes beyond its reasonable control.

  - title: Liquidated Damages
    question: Is a fixed sum owed for a breach, or for ending this agreement?
    type: clause
    fields:
      amount: What amount is owed?
    examples:
      - If Supplier fails to deliver on time, it shall pay as liquidated damages, and not as a penalty, $1,000 for each day of delay.
      - If Customer terminates before the end of the Term, it shall pay an early termination fee equal to fifty percent of the remaining monthly fees.
      - The parties agree that actual damages would be difficult to ascertain and that this sum is a reasonable estimate of the loss.
      - The breaching party shall pay the other a penalty of 20% of the total contract price.

  - title: Warranty Duration
    question: How long does the warranty against defects last?
    type: duration
    examples:
      - Seller warrants that the Products will be free from defects in materials and workmanship for a period of twelve (12) months from the date of delivery.
      - Licensor warrants that for ninety (90) days after installation the Software will perform substantially in accordance with the Documentation (the "Warranty Period").
      - The warranty period is two years from shipment.
      - Buyer must notify Supplier of any defective or nonconforming Product within thirty (30) days after receipt, or the Product is deemed accepted.
    counter_examples:
      - COMPANY DISCLAIMS ALL OTHER WARRANTIES, EXPRESS OR IMPLIED, INCLUDING MERCHANTABILITY AND FITNESS FOR A PARTICULAR PURPOSE.

  - title: Insurance
    question: Must a party carry insurance?
    type: clause
    fields:
      who: Which party must carry insurance?
      amount: For what amount must the insurance be?
    examples:
      - Supplier shall obtain and maintain, at its own expense, commercial general liability insurance, including product liability coverage, with limits of not less than $2,000,000 per occurrence.
      - Such policies shall name Company as an additional insured.
      - Each party shall furnish certificates of insurance evidencing such coverage upon request.
      - During the Term each party shall carry adequate insurance with reputable insurers to cover its obligations under this Agreement.
      - Contractor shall keep in force workers' compensation and employer's liability insurance as required by law.
    counter_examples:
      - Buyer shall pay all freight, insurance, duties and other shipping charges.

  - title: Covenant Not to Sue
    question: Is a party barred from challenging the other's intellectual property, or from suing it?
    type: clause
    examples:
      - Licensee shall not at any time contest or challenge, or assist others in challenging, the validity of the Marks or Licensor's ownership of them.
      - Distributor agrees that it will not do anything to impair, attack or dispute Company's right, title or interest in the Trademarks.
      - Each party covenants not to sue or assert any claim of patent infringement against the other or its customers.
      - Licensor may terminate this Agreement if Licensee commences any proceeding challenging the validity or enforceability of any Licensed Patent.
      - No party shall institute any bankruptcy or insolvency proceeding against the Issuer for one year and one day after the notes are paid.

  - title: Third Party Beneficiary
    question: May someone who is not a party enforce this agreement?
    type: clause
    examples:
      - The Indemnified Parties are intended third party beneficiaries of this Agreement and may enforce it directly.
      - Company's Affiliates and licensors shall be express third-party beneficiaries hereof, with the right to enforce its terms.
      - The Trustee is a third party beneficiary of this Agreement as if it were a party.
    counter_examples:
      - There are no third party beneficiaries to this Agreement.
      - Nothing in this Agreement, express or implied, is intended to confer upon any person other than the parties any rights or remedies.
      - This Agreement is for the sole benefit of the parties, and no third party shall be deemed a beneficiary or have any right to enforce it.
