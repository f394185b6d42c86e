"""The words by which a question names documents and parties. Nothing here knows the library."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from pincite.pipeline.documents.generic_words import GENERIC, KINDS, SUFFIXES
from pincite.retrievers.terms import STOP_WORDS, fold, words

_INTRODUCERS = frozenset(
    """according across against check compare concerning consider considering given inside may must per re read
    regarding review see shall take under using versus vs within""".split()
)
_NO_PART = STOP_WORDS | _INTRODUCERS | {"all", "both", "each", "every", "no", "not", "other"}
# A word, then a possessive ending, a closing quotation mark, or a full stop that ends no sentence.
_TOKEN = re.compile(
    r"([^\W_]+(?:[&.-][^\W_]+)*)"
    r"(?:(\.?[\"”'’]?['’]s\b|(?<=s)['’](?=\s(?!and\b)))|\.?[\"”]|\.?['’](?!\w)|\.(?=,|\s+[a-z(]))?"
)
_QUOTED = re.compile(r"[\"“][^\"“”]{1,100}[\"”]|(?<!\w)['‘][^'‘’]{1,100}['’](?!\w)")
_TIGHT = re.compile(r"[\s\"“”'‘’]*(?:[&/+]\s*)?")
_LINK = re.compile(
    r"(?i)[\s,(]+(?:(?:that\s+)?(?:we\s+)?(?:signed|made|have|entered\s+into)\s+)?(?:by\s+and\s+)?"
    r"(between|among|with|involving|of|for|from|by)\s"
)


@dataclass(frozen=True)
class Token:
    """`proper` is set by capitals or quotation marks, but not by the capital that opens a sentence."""

    text: str
    start: int
    end: int
    gap: str  # What stands between this and the token before.
    proper: bool
    quoted: bool
    possessive: bool

    @property
    def word(self) -> str:
        return fold(self.text).replace(".", "")

    @property
    def kind(self) -> str | None:
        singular = self.word.removesuffix("s").replace("policie", "policy")
        return singular if singular in KINDS else None

    @property
    def is_function_word(self) -> bool:
        return self.word in _NO_PART and not self.quoted and not (self.text.isupper() and len(self.text) > 1)

    @property
    def follows_closely(self) -> bool:
        return bool(_TIGHT.fullmatch(self.gap.lstrip(".,") if self.word in SUFFIXES else self.gap))


Name = tuple[Token, ...]


@dataclass(frozen=True)
class Reference:
    """A phrase such as "Acme's supply agreement" or "the lease between Acme and Birch".

    `modifiers` stand before the kind, and may be a name or a description. `joint` names share one document.
    """

    start: int
    end: int
    kind: Token
    modifiers: Name
    names: tuple[Name, ...]
    joint: bool


def tokenize(text: str) -> list[Token]:
    quotes = [quote.span() for quote in _QUOTED.finditer(text)]
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        gap = text[tokens[-1].end if tokens else 0 : match.start()]
        quoted = any(start < match.start() < end for start, end in quotes)
        opens = not tokens or bool(re.search(r"[.?!:;]\s", gap))
        letters = match[1][1:] if opens and not match[2] else match[1]
        capitals = any(letter.isupper() for letter in letters)
        tokens.append(Token(match[1], *match.span(), gap, capitals or quoted, quoted, bool(match[2])))
    return tokens


def distinctive_words(name: Sequence[Token]) -> list[str]:
    """A name's words without those that any name may have."""
    kept = (token for token in name if token.word not in GENERIC)
    return [word for token in kept for word in words(token.text) if word not in GENERIC]


def find_references(text: str, tokens: Sequence[Token], is_name: Callable[[str], bool]) -> list[Reference]:
    """In order and without overlap. `is_name` recognises names that were typed in lower case."""
    references: list[Reference] = []
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        taken = references[-1].end if references else 0
        if not token.kind or token.start < taken or (following and following.kind and following.follows_closely):
            continue
        first = index
        while first and tokens[first].follows_closely and not tokens[first - 1].is_function_word:
            first -= 1
        if first and tokens[first - 1].text.lower() in ("a", "an", "any") and tokens[first - 1].start >= taken:
            continue  # "Is there an Escrow Agreement?" asks for a thing, and names no document.
        before = _from_its_name([each for each in tokens[first:index] if each.start >= taken], is_name)
        several = (
            _names_before(tokens[: index - len(before)], taken)
            if before and before[0].proper and token.word.endswith("s")
            else []
        )
        owned = max((i + 1 for i, each in enumerate(before) if each.possessive), default=0)
        link = _LINK.match(text, token.end)
        joint = link is not None and link[1].lower() in ("between", "among")
        after = list(_listed([each for each in tokens if link and each.start >= link.end()], is_name))
        weak_link = link and link[1].lower() in ("of", "for", "from", "by")
        if weak_link and not any(is_name(each.word) or each.word in SUFFIXES for name in after for each in name):
            after = []  # "The agreement for Cause" names no one.
        if several and not owned:
            owned = next((i for i, each in enumerate(before) if not each.proper or each.word in GENERIC), len(before))
        names = (*several, tuple(before[:owned]), *after) if owned else tuple(after)
        end = after[-1][-1].end if after else token.end
        references.append(
            Reference(
                [*(several[0] if several else ()), *before, token][0].start,
                end,
                token,
                tuple(before[owned:]),
                names,
                joint,
            )
        )
    return references


def _from_its_name(tokens: list[Token], is_name: Callable[[str], bool]) -> list[Token]:
    """Without the "governs" of "governs Acme's"."""
    named = (i for i, token in enumerate(tokens) if token.proper or token.possessive or is_name(token.word))
    return tokens[next(named, 0) :]


def _names_before(tokens: Sequence[Token], taken: int) -> list[Name]:
    """Acme and Birch, from the words before the last name of "the Acme, Birch and Cedar agreements"."""
    if not tokens or tokens[-1].word != "and":
        return []
    listed = list(
        takewhile(lambda each: each.proper and not each.is_function_word and each.start >= taken, tokens[-2::-1])
    )
    return list(_listed(listed[::-1], lambda _: False))


def _listed(tokens: Sequence[Token], is_name: Callable[[str], bool]) -> Iterator[Name]:
    """The names in "Acme, Inc., Birch and the Bank of Avon", up to the first word that is none."""
    name: list[Token] = []
    last = False
    for index, token in enumerate(tokens):
        ahead = [each for each in tokens[index + 1 : index + 3] if each.word != "the"][:1]
        if index and not token.follows_closely and not (token.quoted and tokens[index - 1].quoted):
            if last or token.gap.strip(" .\"“”'‘’") != "," or (token.is_function_word and token.word != "and"):
                break
            yield tuple(name)
            name = []
        if token.word in ("and", "of", "the") and not token.quoted:
            if not ahead or ahead[0].is_function_word or not (ahead[0].proper or is_name(ahead[0].word)):
                break
            if token.word == "and":
                if last:
                    break
                if name:
                    yield tuple(name)
                name, last = [], True
        elif not token.is_function_word and (token.proper or token.word in SUFFIXES or is_name(token.word)):
            name.append(token)
        else:
            break
    if name:
        yield tuple(name)


def find_names(tokens: Sequence[Token], is_name: Callable[[str], bool]) -> list[Name]:
    """Runs of capitalised words, wherever they stand."""
    runs: list[list[Token]] = []
    for token in tokens:
        if token.is_function_word or not (token.proper or is_name(token.word)):
            continue
        previous = runs[-1][-1] if runs else None
        if (
            previous
            and previous.end + len(token.gap) == token.start
            and token.follows_closely
            and not previous.possessive
        ):
            runs[-1].append(token)
        else:
            runs.append([token])
    return [tuple(run) for run in runs]
