import io
import struct
from email.message import EmailMessage

import pytest
from asn1crypto.cms import ContentInfo
from compressed_rtf import compress
from PIL import Image

from pincite.pipeline import UnreadableFile
from tests.samples import cited, opened, read

HEADER = "From: Ann Lee <ann@example.com>\nTo: Bo\nDate: Tue, 05 Mar 2024 09:30:00 +0000\nSubject: Café lease\n\n"
END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def mail(body="We accept the rent of €700.", **options):
    message = EmailMessage()
    for line in HEADER.strip().split("\n"):
        message[line.partition(": ")[0]] = line.partition(": ")[2]
    message.set_content(body, **options)
    return message


def compound_file(tree):
    """An OLE file of nested dictionaries. Streams are padded, as short ones would be stored otherwise."""
    entries, sectors, chain = [], [], []

    def store(data):
        first = len(sectors)
        sectors.extend(data[at : at + 512].ljust(512, b"\0") for at in range(0, len(data), 512))
        chain.extend([*range(first + 1, len(sectors)), END])
        return first

    def enter(name, content, sibling):
        place, child, folder = len(entries), FREE, isinstance(content, dict)
        entries.append(b"")
        for each in content if folder else ():
            child = enter(each, content[each], child)
        start, size = (END, 0) if folder else (store(content.ljust(4096, b"\0")), 4096)
        kind = 2 if not folder else 1 if place else 5
        fields = name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, sibling, FREE, child, start, size
        entries[place] = struct.pack("<64sHBBIII36xIQ", *fields)
        return place

    enter("Root Entry", tree, FREE)
    directory = store(b"".join(entries))
    table = struct.pack("<128I", *chain, 0xFFFFFFFD, *[FREE] * (127 - len(chain)))
    header = struct.pack(
        "<5H10xII4xIIIII109I", 62, 3, 0xFFFE, 9, 6, 1, directory, 4096, END, 0, END, 0, len(sectors), *[FREE] * 108
    )
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16) + header + b"".join(sectors) + table


def properties(texts):
    return {f"__substg1.0_{number:04X}001F": text.encode("utf-16-le") for number, text in texts.items()}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"charset": "cp1252", "cte": "quoted-printable"},
        {"cte": "base64"},
        {"subtype": "html", "charset": "iso-8859-15"},
    ],
)
def test_an_e_mail_gives_its_sender_date_and_subject_then_its_text(options):
    doc = opened("mail", mail(**options).as_bytes())
    assert doc.text == HEADER + "We accept the rent of €700.\n"
    assert [cited(doc, words).pincite for words in ("Ann Lee", "€700")] == ["header", "paragraph 1"]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b" \n"])
def test_line_ends_and_padding_do_not_matter(line_end):
    body = "We accept the rent of €700 a week, and will pay it on each Monday from March."
    data = mail(body, cte="quoted-printable").as_bytes().replace(b"\n", line_end)
    assert read("mail", data).text == f"{HEADER}{body}\n"


def test_of_two_forms_the_one_that_is_shown_is_read_once():
    message = mail("The rent is 600 700.")
    message.add_alternative("<p>The rent is <s>600</s> 700.", subtype="html")
    message.add_attachment(b"a small logo", "image", "png", cid="<logo>")
    extraction = read("mail", message.as_bytes())
    assert (extraction.text, extraction.attachments) == (HEADER + "The rent is 700.\n", ())


def test_an_attachment_of_an_unknown_kind_leaves_it_partly_unread():
    message = mail()
    message.add_attachment(b"...", "application", "octet-stream", filename="plan.dwg")
    assert read("mail", message.as_bytes()).unread_pages == (1,)


def test_an_outlook_message_reads_as_its_twin_with_the_files_and_messages_in_it():
    table = {"__properties_version1.0": bytes(32) + struct.pack("<HH4xQ", 0x40, 0x39, 133541046000000000)}
    own = {0xC1A: "Ann Lee", 0x5D01: "ann@example.com", 0xE04: "Bo", 0x37: "Café lease", 0x1000: "We accept."}
    inner = properties({0x37: "Offer", 0x1000: "We offer €700."}) | {"__properties_version1.0": b""}
    attachments = {
        "__attach_version1.0_#00000000": properties({0x3707: "lease.txt"}) | {"__substg1.0_37010102": b"Lease"},
        "__attach_version1.0_#00000001": {"__substg1.0_3701000D": inner},
    }
    extraction = read("mail", compound_file(table | properties(own) | attachments))
    files = dict(extraction.attachments)
    assert extraction.text == HEADER + "We accept.\n"
    assert files["lease.txt"].startswith(b"Lease")
    assert read("mail", files["Offer.eml"]).text == "Subject: Offer\n\nWe offer €700.\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Some notes.", "not an e-mail"),
        (b"\xd0\xcf\x11\xe0" + bytes(2000), "not an Outlook message"),
        (b"From: Ann\nContent-Type: application/pkcs7-mime\n\nMIAG", "encrypted"),
    ],
)
def test_a_bad_message_is_refused_with_its_cause(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read("mail", data)


def test_an_e_mail_about_an_amendment_is_no_instrument():
    front = opened(
        "mail", mail("Amendment No. 1\n\nThis Amendment is between Acme Ltd and Birch Ltd.").as_bytes()
    ).front_matter
    assert (front.is_instrument, front.date.text) == (False, "05 Mar 2024")


@pytest.mark.parametrize(("size", "count"), [((300, 80), 0), ((900, 200), 1)])
def test_a_pasted_picture_is_an_attachment_and_a_logo_is_not(size, count):
    message = mail()
    Image.new("1", size).save(file := io.BytesIO(), "PNG")
    message.add_attachment(file.getvalue(), "image", "png", cid="<1>", disposition="inline")
    assert len(read("mail", message.as_bytes()).attachments) == count


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        ("; format=flowed", "No.\n> Pay USD \n> 18,000.\n>> Or \n>> less.", "No.\n\n> Pay USD 18,000.\n\n>> Or less."),
        ("; format=flowed; delsp=yes", "Pay  \n From May.\n-- \nAnn", "Pay From May.\n-- \nAnn"),
        ("", f"> {'We ask ' * 8}USD\n> 18,000.", f"> {'We ask ' * 8}USD\n18,000."),
        ("", "> 100 tons: 5%\n> 500 tons: 8%", "> 100 tons: 5%\n> 500 tons: 8%"),
    ],
)
def test_no_quote_mark_stands_inside_a_sentence(kind, body, text):
    assert (
        read("mail", f"From: Ann\nContent-Type: text/plain{kind}\n\n{body}".encode()).text == f"From: Ann\n\n{text}\n"
    )


@pytest.mark.parametrize(
    ("rich_text", "text"),
    [
        (rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}Pay \'80700 in \strike 30 \strike0 45 days.\par}", "Pay €700 in 45 days."),
        (rb"{\rtf1{\*\generator X}{\v Hidden. }$500{\super 1} \u8212? {\deleted not }<due>}", "$500¹ — <due>"),
        (rb"{\rtf1{\fonttbl{\f1\fcharset134 Song;}}\f1\'b8\'b6\'bf\'ee}", "付款"),
        (
            rb"{\rtf1\intbl Crop\cell Fee\cell Tax\cell\row Rye\cell\cell 5\cell\row\pard After.\par}",
            "Crop | Fee | Tax\nRye | | 5\n\nAfter.",
        ),
        (
            rb"{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p>}\htmlrtf {\htmlrtf0 Pay 1 < 2{\*\htmltag84 &nbsp;}\htmlrtf \'a0"
            rb"\htmlrtf0 {\*\htmltag84 <s>}\htmlrtf {\strike \htmlrtf0 30\htmlrtf }\htmlrtf0 {\*\htmltag92 </s>}45"
            rb"\htmlrtf\par}\htmlrtf0 {\*\htmltag72 </p>}}",
            "Pay 1 < 2 45",
        ),
        (rb"{\rtf1 Pay{\*\footnote\pard Net of tax.\par} now.}", "Pay now.\n\nNet of tax."),
        (rb"{\rtf1\ansi\fromtext Pay.}", "The plain copy."),
    ],
    ids=range(7),
)
def test_an_outlook_message_is_read_from_its_rich_text(rich_text, text):
    own = properties({0x37: "Rent", 0x1000: "The plain copy."}) | {"__substg1.0_10090102": compress(rich_text)}
    assert read("mail", compound_file(own)).text == f"Subject: Rent\n\n{text}\n"


@pytest.mark.parametrize("sealed", [False, True])
def test_a_signed_message_keeps_its_text_and_attachments(sealed):
    content = EmailMessage()
    content.set_content("We accept.")
    content.add_attachment(b"Lease", "application", "octet-stream", filename="lease.txt")
    if sealed:
        inner = {"content_type": "data", "content": content.as_bytes()}
        signed = {"version": "v1", "digest_algorithms": [], "encap_content_info": inner, "signer_infos": []}
        data = ContentInfo({"content_type": "signed_data", "content": signed}).dump()
    else:
        data = b'Content-Type: multipart/signed; boundary="s"\n\n--s\n' + content.as_bytes()
        data += b"\n--s\nContent-Type: application/pkcs7-signature; name=smime.p7s\n\nMIAG\n--s--\n"
    own = properties({0x1A: "IPM.Note.SMIME", 0x37: "Rent"})
    extraction = read("mail", compound_file(own | {"__attach_version1.0_#00000000": {"__substg1.0_37010102": data}}))
    assert (extraction.text, extraction.attachments) == ("Subject: Rent\n\nWe accept.\n", (("lease.txt", b"Lease"),))


def test_the_page_headers_and_footers_of_rich_text_follow_the_body():
    rich_text = (
        rb"{\rtf1{\headerl Subject to {\strike no }contract\par}{\headerr Subject to {\strike no }contract\par}"
        rb"{\footer Page 1\par}1. Pay {\footerf Draft\par}in 45 days.\par}"
    )
    doc = opened("mail", compound_file(properties({0x37: "Rent"}) | {"__substg1.0_10090102": compress(rich_text)}))
    assert doc.text == "Subject: Rent\n\n1. Pay in 45 days.\n\nSubject to contract\n\nDraft\n"
    assert [cited(doc, words).pincite for words in ("contract", "Draft")] == ["page header", "page footer"]
