"""Messages that are signed with S/MIME. The signature is not checked."""

from email import message_from_bytes, policy
from email.message import EmailMessage

from pincite.pipeline.errors import UnreadableFile

SEALED = ("application/pkcs7-mime", "application/x-pkcs7-mime")
ENCRYPTED = "it is encrypted; open it in your mail program, and save it from there"


def signed_content(sealed: bytes) -> EmailMessage:
    """The text and attachments within a signature (RFC 5652)."""
    from asn1crypto.cms import ContentInfo

    try:
        info = ContentInfo.load(sealed)
        content = info["content"]["encap_content_info"]["content"].native
    except (ValueError, KeyError, TypeError):
        raise UnreadableFile(ENCRYPTED) from None
    if not isinstance(content, bytes):
        raise UnreadableFile(ENCRYPTED)
    return message_from_bytes(content, policy=policy.default)
