"""Language codes and names, as records state them, to ISO 639-1."""

import functools
import re
import unicodedata

_ALIASES = """
zh zho chi cmn yue lzh chinese mandarin cantonese cn tw hk chs cht wuu hak gan hsn cdo
zh 中文 汉语 漢語 简体中文 繁體中文 华语 華語
en eng english 英文 英语 英語
te tel telugu తెలుగు
ja jpn japanese jp 日文 日语 日語 日本語
ko kor korean 韩语 韓語 韓文
hi hin hindi|ta tam tamil|kn kan kannada|ml mal malayalam|bn ben bengali|mr mar marathi|gu guj gujarati
pa pan punjabi|or ori ory odia|ur urd urdu|ne nep nepali|sa san sanskrit|si sin sinhala|as asm assamese
fr fra fre french|de deu ger german|es spa spanish|pt por portuguese|it ita italian|nl nld dut dutch
ru rus russian|uk ukr ukrainian|pl pol polish|cs ces cze czech|ro ron rum romanian|hu hun hungarian
sv swe swedish|da dan danish|no nor norwegian|fi fin finnish|el ell gre greek|la lat latin|tr tur turkish
ar ara arb arabic|fa fas per persian|he heb hebrew|th tha thai|vi vie vietnamese|id ind indonesian
ms msa may malay|bo bod tib tibetan|mn mon mongolian|ug uig uyghur|my mya bur burmese|km khm khmer
bg bul bulgarian|sr srp serbian|hr hrv croatian|sk slk slo slovak|ca cat catalan|sw swa swahili|an arg
"""
_CODES = {
    alias: group.split()[0] for group in re.split(r"[|\n]", _ALIASES.strip()) for alias in group.split()
}
_UNSTATED = {"und", "mul", "zxx", "mis", "unk", "nan", "na", "xx"}


@functools.lru_cache(maxsize=1024)
def language_code(stated: str) -> str | None:
    """None for whatever names no one language. An unlisted code of two or three letters stays as it is."""
    stated = unicodedata.normalize("NFKC", stated).strip().lower()
    first = re.split(r"[-_,;.(（\s]", stated, maxsplit=1)[0]
    if known := _CODES.get(first) or ("zh" if "chinese" in stated else None):
        return known
    return first if re.fullmatch("[a-z]{2,3}", first) and first not in _UNSTATED else None
