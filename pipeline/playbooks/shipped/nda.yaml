# The item titles are the 17 of ContractNLI (Koreeda and Manning, 2021, CC BY 4.0).
# The questions, rules, fallbacks and example clauses are model-written, and no lawyer has reviewed them.
name: Non-disclosure agreements
items:
  - title: No reverse engineering
    question: Is the recipient barred from reverse engineering what it is given?
    type: yes/no
    examples:
      - The Receiving Party shall not reverse engineer, decompile or disassemble any software, prototypes or other objects that embody Confidential Information.
      - Recipient agrees not to analyze, or have analyzed, any samples to determine their composition or structure.
      - Neither party will modify, reverse-engineer or create other works from any materials furnished by the other.

  - title: Return of confidential information
    question: Must the recipient return or destroy confidential information when this agreement ends?
    type: yes/no
    examples:
      - Upon termination or expiration of this Agreement, the Receiving Party shall promptly return or destroy all Confidential Information and all copies thereof.
      - On the earlier of the termination of this Agreement or the Discloser's request, Recipient shall deliver up all documents containing Confidential Information.
      - When the business relationship ends or the Purpose is completed, all materials shall be returned to the Disclosing Party.
    counter_examples:
      - Upon the written request of the Disclosing Party, the Receiving Party shall return or destroy all Confidential Information.

  - title: No licensing
    question: Does this agreement say that the recipient gets no rights in the confidential information?
    type: yes/no
    rule: required
    fallback: >-
      Confidential Information remains the property of the party that discloses it, and nothing in this Agreement
      grants any licence or other right in it.
    comment: We propose saying that disclosure transfers no rights.
    examples:
      - Nothing in this Agreement shall be construed as granting any right or license, by implication or otherwise, under any patent, copyright, trademark or trade secret.
      - All Confidential Information is and shall remain the sole and exclusive property of the Disclosing Party.
      - The Recipient acquires no ownership, title or intellectual property rights in the Information by its disclosure.
      - No license to the Confidential Information is granted or implied hereby.

  - title: Confidentiality of Agreement
    question: Must the recipient keep secret that this agreement exists, or that talks took place?
    type: yes/no
    examples:
      - Neither party shall disclose to any person the existence or terms of this Agreement or the fact that discussions or negotiations are taking place.
      - Without prior written consent, you will not reveal that Evaluation Material has been made available, or the status of any possible Transaction.
      - Confidential Information includes the existence of this Agreement and the relationship between the parties.
      - No party shall issue any press release or public announcement concerning this Agreement without the consent of the other.

  - title: None-inclusion of non-technical information
    question: Is confidential information limited to technical information?
    type: yes/no
    examples:
      yes:
        - '"Confidential Information" means the technical data, designs, drawings, formulae and specifications relating to the Technology.'
        - The Information consists solely of know-how and technical information concerning the invention.
      no:
        - '"Confidential Information" means all technical, financial, commercial and business information, including customer lists, pricing, marketing plans and strategies.'
        - Confidential Information shall include any and all information of whatever nature concerning the business, affairs, operations, employees and finances of the Disclosing Party.
        - '"Proprietary Information" includes, without limitation, trade secrets, technical and non-technical data, business plans, forecasts and supplier information.'

  - title: Explicit identification
    question: Must information be marked or identified as confidential to be protected?
    type: yes/no
    examples:
      yes:
        - To be protected, information must be clearly marked "Confidential" or "Proprietary" at the time of disclosure.
        - Information disclosed orally shall be identified as confidential when disclosed and confirmed in writing within thirty (30) days.
        - Confidential Information means information that is designated in writing or labeled as confidential by the Disclosing Party.
      no:
        - Confidential Information includes all such information, whether or not marked or identified as confidential.
        - It covers information that is marked confidential or that a reasonable person would understand to be confidential given its nature and the circumstances of disclosure.
        - Failure to mark any information shall not affect its status as Confidential Information.

  - title: Survival of obligations
    question: Do any duties last after this agreement ends?
    type: yes/no
    examples:
      - The obligations of confidentiality shall survive the termination or expiration of this Agreement for a period of five (5) years.
      - Notwithstanding the return or destruction of the Confidential Information, the Recipient will continue to be bound by its obligations hereunder.
      - These undertakings shall remain in effect after the end of the discussions or of the relationship between the parties, without limit in time.
      - Termination shall not relieve the Receiving Party of its duties with respect to information disclosed before termination.
      - During and at all times after his employment, Employee shall keep the Confidential Information secret.
    counter_examples:
      - This Agreement and all obligations under it shall terminate two years from the date hereof.

  - title: Permissible development of similar information
    question: May the recipient develop similar information independently?
    type: yes/no
    examples:
      - (d) is independently developed by the Receiving Party without use of or reference to the Confidential Information;
      - Nothing in this Agreement prohibits Recipient from developing, or having developed, products or concepts similar to or competing with those of the Discloser.
      - The obligations do not apply to information that was developed by employees of the Recipient independently of any disclosure.

  - title: Permissible post-agreement possession
    question: May the recipient keep any confidential information after returning or destroying the rest?
    type: yes/no
    examples:
      yes:
        - The Receiving Party may retain one archival copy of the Confidential Information for legal and compliance purposes.
        - Recipient shall not be required to delete copies held in automatic electronic back-up systems, or that it must keep by law, regulation or internal policy.
        - Any information that is not returned or destroyed, including oral information, shall remain subject to this Agreement.
      no:
        - The Recipient shall return all Confidential Information without retaining any copies, extracts or other reproductions.
        - The Receiving Party shall certify in writing that it has destroyed all materials and that no copy has been kept.

  - title: Inclusion of verbally conveyed information
    question: Can confidential information include what is only said aloud?
    type: yes/no
    examples:
      - Confidential Information means all information disclosed, whether orally, in writing, visually, electronically or in any other form.
      - It includes written and verbal communications between the parties.
      - If disclosed orally, the information shall be identified as confidential at the time of disclosure.
      - '"Information" means information in whatever form or medium, tangible or intangible, whether written or oral.'
    counter_examples:
      - This Agreement supersedes all prior oral or written agreements between the parties.

  - title: No solicitation
    question: Is the recipient barred from recruiting the discloser's people?
    type: yes/no
    rule: forbidden
    fallback: >-
      Nothing in this Agreement restricts either party from recruiting or hiring any person, provided that it does not
      use Confidential Information to do so.
    comment: We would keep this agreement to confidentiality.
    examples:
      - For a period of two years from the date hereof, you will not directly or indirectly solicit for employment or hire any officer or employee of the Company.
      - The Recipient shall not entice, induce or encourage any employee, consultant or agent of the Discloser to leave it.
      - Neither party shall solicit or interfere with the employees, customers or suppliers of the other.

  - title: Sharing with third-parties
    question: May the recipient share confidential information with outsiders, such as advisers or agents?
    type: yes/no
    examples:
      yes:
        - The Receiving Party may disclose Confidential Information to its agents, consultants, contractors and professional advisors who need to know it for the Purpose.
        - '"Representatives" means a party''s directors, officers, employees, affiliates, attorneys, accountants, financial advisors and financing sources.'
        - Recipient shall not disclose the Information to anyone except its Representatives who are bound by like obligations of confidentiality.
      no:
        - The Receiving Party shall not disclose Confidential Information to any third party.
        - Recipient will hold the Information in strict confidence and will not divulge it to any person, firm or corporation whatsoever.

  - title: Permissible copy
    question: May the recipient make copies of confidential information?
    type: yes/no
    examples:
      yes:
        - The Receiving Party shall not copy or reproduce Confidential Information except as reasonably necessary for the Purpose.
        - Recipient may make a limited number of copies, each of which shall bear the same proprietary notices as the original.
      no:
        - The Recipient shall not copy, photograph, duplicate or otherwise reproduce any Confidential Information.
        - No copies of the Information shall be made without the prior written consent of the Disclosing Party.

  - title: Notice on compelled disclosure
    question: Must the recipient tell the discloser when the law forces it to disclose?
    type: yes/no
    rule: required
    fallback: >-
      A party that is required by law to disclose the other party's Confidential Information shall, where the law
      allows, first give that party prompt written notice, and shall disclose only what is required.
    comment: We ask for notice, so that protection can be sought in time.
    examples:
      - If the Receiving Party is required by law, regulation, subpoena or court order to disclose Confidential Information, it shall give the Disclosing Party prompt written notice so that it may seek a protective order.
      - In the event that you become legally compelled to disclose any of the information, you will immediately notify us before doing so.
      - Recipient may disclose information as ordered by a governmental or judicial authority, provided that it first informs the Discloser.
    counter_examples:
      - The Recipient shall promptly notify the Discloser of any unauthorized use or disclosure.
      - (e) is required to be disclosed by law.

  - title: Permissible acquirement of similar information
    question: May the recipient obtain similar information from someone else?
    type: yes/no
    examples:
      - (c) is rightfully received by the Receiving Party from a third party without restriction and without breach of any obligation of confidentiality;
      - The term does not include information that becomes available to you on a non-confidential basis from a source other than the Company.
      - These obligations shall not apply to information lawfully obtained from another person who has the right to disclose it.

  - title: Sharing with employees
    question: May the recipient share confidential information with its employees?
    type: yes/no
    examples:
      yes:
        - The Receiving Party shall restrict access to Confidential Information to those of its employees who have a need to know it for the Purpose.
        - Recipient may disclose the Information to its directors, officers and employees who are bound by obligations of confidentiality.
        - The Information shall not be disclosed except to the Recipient's Representatives and personnel on a need-to-know basis.
      no:
        - The Recipient shall not disclose the Information to any person, including its own employees, without prior written consent.

  - title: Limited use
    question: May confidential information be used only for the stated purpose?
    type: yes/no
    rule: required
    fallback: >-
      A party that receives Confidential Information shall use it only for the purpose for which it was disclosed.
    comment: We propose limiting use to the purpose of the disclosure.
    examples:
      - The Receiving Party shall use the Confidential Information solely for the Purpose and for no other purpose.
      - Recipient shall not use the Information for any purpose other than evaluating the proposed Transaction.
      - The Recipient agrees not to use or exploit Confidential Information for its own benefit or that of others, except as contemplated by this Agreement.
      - (b) use it only for the performance of the Project;
