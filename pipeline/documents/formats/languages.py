"""Which language some words are in, told by their script or their commonest words."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

_COMMONEST = {
    language: frozenset(words.split())
    for language, words in {
        "English": "the of and to in or by shall any this that with for is be not its on as may will",
        "German": "der die das und oder den dem des von zu mit ist nicht für auf eine im wird bei sich nach",
        "French": "le la les de des du et ou à en un une est pas par pour dans que qui au aux sur",
        "Spanish": "el la los las de del y o en un una es por para con que se al su este",
        "Portuguese": "o os as de do da dos das e ou em um uma não por para com que ao pelo no na",
        "Italian": "il la le di del della e o in un una è non per con che si al dei alla",
        "Dutch": "de het een van en of in is niet voor met dat op te aan door deze zal",
        "Swedish": "och att i av för som är till på med den det inte eller ska og af er til ikke",
        "Polish": "i w z na do nie się lub oraz przez jest od że o za dla po",
        "Czech": "a v se na je že s z o do nebo ve za pro této podle",
        "Turkish": "ve bir bu ile için veya olarak da de her tarafından olan",
        "Indonesian": "dan yang di dengan untuk atau dari ini dalam tidak oleh pada akan",
        "Vietnamese": "và của các có được trong cho là không theo này bên với",
    }.items()
}


def language_of(words: Sequence[str]) -> str | None:
    """For another script than Latin, that script's name. None for what is not prose in a known language."""
    spelled = [plain for word in words if (plain := word.lower().strip(".,;:()\"'“”«»"))[:1].isalpha()]
    if not spelled:
        return None
    scripts = Counter("LATIN" if word < "\u0250" else script_of(word[0]) for word in spelled)
    if (script := scripts.most_common(1)[0][0]) != "LATIN":
        return script
    shares = {language: sum(word in common for word in spelled) for language, common in _COMMONEST.items()}
    best = max(shares, key=lambda language: shares[language])
    return best if shares[best] >= max(len(spelled) / 8, 2) else None


def script_of(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name in ("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC") else name
