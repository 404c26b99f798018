"""Whether a letter that stands alone names a choice, by the words on either side of it.

A noun beside it makes it part of a name, as in "hepatitis B" and "B cells". So these are lists of what is no noun.
"""

import re

_NAMING = r"option|choice|letter|alternative|answer:?"
_CHOOSING = (
    r"(?:go|goes|going|went|opt|opting|vote|settle|settled) (?:for|with|on)|(?:stand|standing) by|"
    r"(?:stick|sticking|stay|staying) (?:with|to|by)|choose|chose|choosing|pick|picked|picking|select|selected|"
    r"(?:switch|change|switching|changing|answer) to|"
    r"(?:answer|choice|option|pick) (?:\w+ ){0,2}(?:is|be|was|remains|stays)(?: \w+ly| still| indeed)?:?"
)
_LEADING = (
    r"is|it['’]?s|that['’]s|be|was|not|isn['’]t|or|and|nor|but|with|by|than|of|either|neither|between|both|for|on|"
    r"from|to|towards?|over|about|as|said|say|saying|maintain|remains|stays|think|thought|believe|guess|meant?|keep|"
    r"keeping|prefer|favou?r|suggest\w*|recommend|answered|accept|makes?|making|leaves?|leaving|gives?|get|out|"
    r"still|indeed|maybe|perhaps|so|that|then|thus|hence|therefore|because|since|while|though|although|why|if|yes|no|"
    r"(?:confident|confidence|believe) in|supports?|favou?rs|indicates?|confirms?|consider|"
    r"sure|certain|confident|agree|\w{3,}(?<!fami)(?<!assemb)ly|(?:i|we)(?:['’]\w+| would| will| still| now)? \w+"
)
# None of these can follow the article "a" or the pronoun "I".
_LINKS = (
    r"is|isn['’]t|seems|remains|stands|fits|looks|sounds|makes|appears|matches|has|works|holds|wins|says|does|"
    r"because|since|as|due|for|on|in|with|by|from|at|after|over|to|of|if|unless|though|although|while|whereas|"
    r"but|instead|it|it['’]s|the|this|that|which|here|rather than|given (?:that|the|your|its|what)|based on|according|"
    r"despite|considering|then(?= *[.!])"
)
_FOLLOWING = (
    rf"{_LINKS}|was|wasn['’]t|or|and|nor|not|would|should|must|could|might|may|will|can|can['’]t|cannot|I|all the|"
    r"doesn['’]t|rather|given|then|now|too|again|anyway|still|also|so|being|best|correct|wrong|"
    r"\w{3,}(?<!fami)ly|\w+s (?:the|an?|that|best|how|why|it|this|your)"
)
_NOUNS = r"cells?|lymphocytes?|vitamins?|major|minor|flat|sharp|programming|language|horizon|rings?|side|grade|type"

_NAMED = re.compile(rf"(?i)\b(?:{_NAMING}) +$")
_NAMED_WITH_ARTICLE = re.compile(rf"(?i)\b(?:the|an?|my|this|that|which|any)(?: \w+)? (?:{_NAMING}) +$")
_CHOSEN = re.compile(rf"(?i)\b(?:{_CHOOSING}) +$")
_LED = re.compile(rf"(?i)(?:^|[^\w ]|\b(?:{_LEADING})) *$")
_MID_SENTENCE = re.compile(r"[a-z] +$")
_ENDS = re.compile(r" *(?:$|[^\w ])")
_LINKED = re.compile(rf" +(?:{_LINKS})\b")
_FOLLOWED = re.compile(rf" +(?:{_FOLLOWING})\b")
_MODAL = re.compile(r" +(?:was|wasn['’]t|or|and|nor|not|would|should|must|could|might|may|doesn['’]t|cannot)\b")
_NOUN = re.compile(rf" +(?:[A-Z][a-z]|(?:{_NOUNS})\b)")
_INITIAL = re.compile(r"\. (?:[A-Z]\.|[a-z])")  # C. S. Lewis, E. coli


def is_named(before: str) -> bool:
    return bool(_NAMED.search(before))


def has_room(before: str) -> bool:
    """Whether what stands before the letter leaves it free to be a choice."""
    return bool(_LED.search(before) or _CHOSEN.search(before) or _NAMED.search(before))


def names_choice(letter: str, before: str, after: str) -> bool:
    """For a letter without brackets. `before` and `after` are the text next to it."""
    ends = bool(_ENDS.match(after))
    if letter.islower():
        is_chosen = _CHOSEN.search(before) or re.search(r"(?i)\b(?:option|choice|answer:) +$", before)
        return bool(is_chosen and (ends or _LINKED.match(after))) or not (before + after).strip(" .\n")
    if not has_room(before) or (_INITIAL.match(after) and not is_named(before)):
        return False
    if ends or _LINKED.match(after):
        return True
    if letter == "I":  # "Option I was right", but not "the option I chose"
        is_option = re.search(r"(?i)\b(?:option|choice) +$", before) and not _NAMED_WITH_ARTICLE.search(before)
        return bool(is_option or re.match(r" +(?:or|and|nor) [A-Z]\b", after))
    if letter == "A" and not _MID_SENTENCE.search(before):  # it may be the article
        return bool(_MODAL.match(after))
    is_picked = _CHOSEN.search(before) and letter != "A"
    return is_named(before) or bool((is_picked or _FOLLOWED.match(after)) and not _NOUN.match(after))
