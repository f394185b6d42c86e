import io
import struct
from email.message import EmailMessage

import pytest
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
