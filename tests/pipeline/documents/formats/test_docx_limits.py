import pytest

from pincite.pipeline import UnreadableFile
from pincite.pipeline.documents.formats.docx import package, story
from tests.samples import docx, read

WORDS = "<w:p><w:r><w:t>The fee is due.</w:t></w:r></w:p>"


def test_millions_of_empty_paragraphs_are_refused_before_they_are_parsed(monkeypatch):
    data, parse, parsed = docx("<w:p/>" * package.MAX_MARKUP), package.etree.fromstring, []
    monkeypatch.setattr(package.etree, "fromstring", lambda xml, parser: parsed.append(len(xml)) or parse(xml, parser))
    with pytest.raises(UnreadableFile, match="limit of 3,000,000 XML tags"):
        read("docx", data)
    assert max(parsed) < 1_000


def test_attributes_and_other_parts_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(package, "MAX_MARKUP", 1_000)
    filler = '<w:p w:a="1" w:b="2"/>' * 200
    assert read("docx", docx(WORDS + filler)).text == "The fee is due.\n"
    with pytest.raises(UnreadableFile, match="limit of 1,000 XML tags"):
        read("docx", docx(WORDS + filler, header=filler))


def test_automatic_numbers_count_as_text_while_it_is_read(monkeypatch):
    monkeypatch.setattr(story, "MAX_CHARACTERS", 1_000)
    level = f'<w:lvl w:ilvl="0"><w:lvlText w:val="{"%1." * 30}"/></w:lvl>'
    numbering = f'<w:abstractNum w:abstractNumId="1">{level}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    numbered = '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:p>'
    with pytest.raises(UnreadableFile, match="more characters than the limit"):
        read("docx", docx(numbered * 30, numbering=numbering))


def test_a_package_of_too_many_parts_is_refused(monkeypatch):
    monkeypatch.setattr(package, "MAX_PARTS", 3)
    with pytest.raises(UnreadableFile, match="more parts than the limit"):
        read("docx", docx(WORDS, header=WORDS))
