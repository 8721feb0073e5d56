"""Just enough English to tell whether words can stand alone. Where in doubt, the answer is no."""

import re


def any_of(words: str) -> str:
    """Build a pattern for any of these whole words. An underscore stands for a space."""
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"


def either(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


PREPOSITION = any_of(
    """about across after against along among as at before besides between beyond by despite during except for
    from in into like of on over per than through to towards? under unlike until upon via with within without"""
)
SUBORDINATOR = any_of(
    "although as because even if once since though unless when whenever where whereas whether while whilst"
)
DETERMINER = any_of("a an the our their its each every any all some both several many most two three")
AUXILIARY = any_of(
    "is are was were has have had can cannot could may might must should will would do does did"
)
STARTS_A_SENTENCE = any_of("The We In To An Our For This As Given Since While It There How What") + " [a-z]"

# Verbs that are common in papers of any field, without a final e.
_VERB = any_of(
    """accept achiev add address adopt affect aim allow appear appl(?:y|ie) assign assum attempt avoid becom
    benefit bring build calculat captur caus collect combin com compar compris comput concern confirm
    consider consist constitut construct contain contribut convert correlat correspond cover creat decreas
    defin demonstrat depend deriv describ detect determin develop differ employ enabl encod encourag enhanc
    ensur estimat evaluat examin exhibit exist explain exploit explor extend extract fail find focus follow
    generat giv help highlight identif(?:y|ie) ignor improv includ incorporat increas indicat induc inhibit
    introduc investigat involv lack lead learn leverag mak maximiz measur minimiz need observ obtain occur
    offer outperform perform play predict present prevent produc promot propos provid reach receiv reduc
    refer reflect regulat rel(?:y|ie) remain remov replac report represent requir retain reveal seek seem
    select serv show suffer suggest support tak tend train treat tr(?:y|ie) us utiliz var(?:y|ie) work yield"""
).removesuffix(r"\b")
_FINITE = either(
    AUXILIARY,
    r"\b[Ww]e \w",
    any_of("found gave took led became grew rose fell"),
    rf"(?<! the)(?<! of)(?<! an)(?<! a) {_VERB}e?s\b(?= (?!of\b|and\b))",
    rf"(?<=\w\ws)(?<! as) (?:\w+ly |often |also )?{_VERB}e?\b(?= (?!of\b))",  # After a plural.
    rf" {_VERB}e?d (?={DETERMINER}|that\b|\d)",  # With an object, so not a participle.
)
_PARTICIPLE = any_of(
    """given based compared inspired motivated following using according due taken unlike similar(?:ly)?_to
    instead_of rather apart contrary thanks starting building having"""
)
OPENING = re.compile(
    rf"(?:{PREPOSITION}|{SUBORDINATOR}|{_PARTICIPLE})(?:[^,()]|\([^()]*\))*, ", re.IGNORECASE
)
_OPENS = re.compile(rf"{PREPOSITION}|{SUBORDINATOR}|{_PARTICIPLE}", re.IGNORECASE)
_EMBEDS = re.compile(rf" (?:{SUBORDINATOR}|{any_of('that which who whose how what why')})")
_PROMISES_MORE = re.compile(
    any_of("either neither not_only not_just on_(?:the_)?one_hand twofold two-fold as_follows so_\\w+_that")
)
_UNFINISHED = re.compile(
    rf"(?:{PREPOSITION}|{SUBORDINATOR}|{DETERMINER}|{AUXILIARY}"
    rf"|{any_of('and or but that which be been we not also such see just cf al vs Dr [Ee].g [Ii].e namely including')}"
    r"|[^\w)%\"'”’+])$"
)


def has_verb(text: str) -> bool:
    return bool(_FINITE.search(text))


def is_clause(text: str) -> bool:
    """Tell whether the text has a main verb, and every clause that it opens has one too."""
    if _OPENS.match(text):
        if not (opening := OPENING.match(text)):
            return False
        return is_clause(text[opening.end() :])
    main, *embedded = _EMBEDS.split(text.replace(" such as ", " like ").replace(" as well as ", " and "))
    return has_verb(main) and all(has_verb(f" {each}") for each in embedded[-1:])


def is_finished(text: str) -> bool:
    """Tell whether the text could end here, with every bracket and quotation closed."""
    is_closed = all(text.count(left) == text.count(right) for left, right in ("()", "[]", "“”"))
    return is_closed and text.count('"') % 2 == 0 and not _UNFINISHED.search(text)


def promises_more(text: str) -> bool:
    return bool(_PROMISES_MORE.search(text))


def capitalised(text: str) -> str:
    """Capitalise the first word, unless it is a name such as mRNA or word2vec."""
    first = re.split(r"[ ,-]", text, maxsplit=1)[0]
    return text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text
