"""What the words round a formula say of it: that it is assumed, defined, concluded, or yet to be shown."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, cast

from lemmacheck.verify.audit.context.model import LatexRelation, Role, Trait
from lemmacheck.verify.audit.outline.chains import chains_in
from lemmacheck.verify.audit.outline.model import Chain, Inline, ProseBlock
from lemmacheck.verify.trusted.claims.model import InputError

FORMULA = "§"  # fills the place of each formula in a paragraph's words
_CUES = {
    "definition": r"defin(?:e|es|ed|ing)|denot\w+|let(?:ting)?|(?<!the )(?<!a )set(?:ting)?|where|writ(?:e|ing)|put"
    r"|choos\w+|pick\w*|tak(?:e|ing)(?= +§)|given by|updates?|introduce|with",
    "assumption": r"suppos\w+|assum\w+|given|fix|consider|such that|s\.t|satisfying|provided|as long as|subject to",
    "case": r"if|when(?:ever)?|for|case|event",
    "remark": r"since|because|us(?:e|es|ed|ing)|by|as(?= +§)|recall\w*|not(?:e|ing|ice)|observ\w+|from|fact|due to",
    "result": r"then|thus|hence|so|therefore|have|has|get|obtain\w*|impl(?:y|ies|ying)|holds?|gives?|giving|yield\w*"
    r"|follows|conclude|leads?|becomes?|arrive|find|means|deduce|satisf(?:y|ies)|consequently",
}
_CUE = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _CUES.items()), re.IGNORECASE)
_DEFINING = re.compile(r"defin|denot|updat|introduc", re.IGNORECASE)
_OPENING = frozenset({"now", "first", "next", "also", "finally", "similarly", "step", "in", "the", "this", "proof"})
_QUALIFYING = ("such that", "s.t", "satisfying", "given")
_CONCLUDING = re.compile(r"\b(?:then|there (?:is|are|exists?)|we (?:have|get|obtain|can))\b", re.IGNORECASE)
_SUPPOSING = re.compile(r"\b(?:suppos|assum|if\b)", re.IGNORECASE)
_GOAL = re.compile(
    r"\b(?:to (?:show|prove|establish|verify|check|ensure|solve|find)|(?:we|will|shall|now|first|next|us|must) "
    r"(?:show|prove|claim|establish|verify|check|solve)|suffic\w+|enough|want|need\w*|goal|aim|equivalent\w*|iff"
    r"|only if|whether|unless|either|contradict\w*|contrary|cannot|not(?! hard| difficult)|require\w*|would|wish)\b",
    re.IGNORECASE,
)
_EXCUSE = re.compile(
    r"symmetr(?:y|i[sz])|in (?:distribution|law)|same (?:distribution|law)|stationar|exchangeab|without loss"
    r"|w\.?l\.?o\.?g|up to (?:a |an )?(?:\w+ )?(?:constant|factor|term)|ignor|neglect|approximat|absorb|abuse",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"\b(?:first|second|third|fourth|fifth|last|final|above|this) (?:two )?(?:step|line|\w*equalit|equation)"
    r"|^\s*(?:(?:In)?[Ee]quality |Step )?\W?\((?:[a-h]|[iv]+)\)|^\s*The \w+ (?:in)?equality"
)
_LONGEST_OPENING = 70  # characters
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\bEq)(?<!\beq)(?<!w\.r\.t)(?<!i\.i\.d)(?<!\bcf)(?<!\bal)[.?!](?=\s|$)|\\item"
)
_COMMAND = re.compile(r"\\(?:\w*ref|cite\w*|label)\*?(?:\[[^]]*\])*\{[^{}]*\}|\\(?:emph|text\w\w)\b|[~{}]")
_TRAITS = {
    "strongly_convex": r"strongly[- ]+convex",
    "smooth": r"smooth|lipschitz(?: continuous)? gradients?",
    "lipschitz": r"lipschitz",
    "convex": r"convex(?:ity)?(?! set| hull| comb| conj| body| subset| cone| domain)",
    "concave": r"concav(?:e|ity)",
    "increasing": r"non-?decreasing|increasing",
    "decreasing": r"non-?increasing|decreasing",
    "psd": r"positive[- ]+semi-? ?definite|psd",
    "pd": r"positive[- ]+definite",
    "symmetric": r"symmetric",
    "orthogonal": r"orthogonal matri\w+",
    "rademacher": r"rademacher(?! compl| aver)",
    "independent": r"independent(?! of)|i\.?i\.?d",
    "random": r"random (?:variable|vector)s?",
    "integer": r"integers?",
    "nonnegative": r"non-?negative",
    "positive": r"positive",
}
_TRAIT = re.compile(
    r"(?P<parameter>§+ ?-? ?)?(?<![\w-])?(?:" + "|".join(rf"\b(?P<{k}>{v})\b" for k, v in _TRAITS.items()) + ")",
    re.IGNORECASE,
)
_WITH_PARAMETER = ("strongly_convex", "smooth", "lipschitz")
_COPULA = re.compile(r"(§+),? *(?:is|be|are)\b(?:(?!\b(?:if|not|of|that|then|when|with|non|log|on|in)\b)[^§]|§+ ?-)*$")
_NAMED_AFTER = re.compile(
    r"(?:,? +(?:and +)?[a-z-]+){0,2}? +(?:of|function|matrix|variables?|sequence|constant) +(?=§)"
)
_SUBJECT_END = re.compile(r"\s*(?::|\\colon|\\in\b|=|\\sim\b|,\s*\\[a-z]?dots|\(\s*\\cdot\s*\))")


class Cue(NamedTuple):
    role: Role
    is_passing: bool = False  # whether it holds only in a case, which the paragraph's end closes
    is_stated: bool = True  # whether any word says so
    opens_sentence: bool = False
    is_case: bool = False  # or else it gives a range, as "for" does


class Said(NamedTuple):
    relation: LatexRelation
    cue: Cue
    line: int
    offset: int


def words_of(block: ProseBlock) -> str:
    """As long as the block's text, with its formulas and its references blanked."""
    text = list(block.text.replace("\n", " ").replace(FORMULA, " "))
    for formula in block.formulas:
        ends_sentence = formula.latex.endswith(".") and not formula.latex.endswith("..")
        text[formula.start : formula.end] = FORMULA * (formula.end - formula.start - 1) + (FORMULA, ".")[ends_sentence]
    return _COMMAND.sub(lambda found: " " * len(found[0]), "".join(text))


def last_sentence(words: str) -> str:
    return words[max((found.end() for found in _SENTENCE_END.finditer(words)), default=0) :]


def first_sentence_end(words: str) -> int:
    return found.end() if (found := _SENTENCE_END.search(words)) else len(words)


def names_a_link(words: str) -> bool:
    """Whether their first sentence is about a link of a display, as "The last inequality uses" is."""
    return _LINK.search(words, 0, min(first_sentence_end(words), _LONGEST_OPENING)) is not None


def end_of_reasons(words: str) -> int:
    """Of the first sentence after a display, and of those next to it that explain its links."""
    end = first_sentence_end(words)
    while end < len(words) and names_a_link(words[end:]):
        end += first_sentence_end(words[end:])
    return end


def cue_of(lead: str) -> Cue:
    """Of the formula that follows these words of its sentence."""
    if _GOAL.search(lead) or re.search(r"\bor\W*$", lead):
        return Cue("goal")
    cues = list(_CUE.finditer(lead))
    if not cues:
        return Cue("result", is_stated=False)
    kind, rest = cues[-1].lastgroup, lead[cues[-1].end() :]
    if (
        cues[-1][0].lower() in ("by", "as")
        and not rest.strip(" :")
        and any(_DEFINING.match(cue[0]) for cue in cues[:-1])
    ):
        return Cue("definition")
    # "There is a C such that" and "then it gives iterates satisfying" conclude something.
    if kind == "assumption" and cues[-1][0].lower() in _QUALIFYING and _CONCLUDING.search(lead):
        return Cue(
            "assumption" if _SUPPOSING.search(_CONCLUDING.split(lead)[0]) and "then" not in lead.lower() else "result"
        )
    is_supposed = any(cue.lastgroup == "assumption" for cue in cues) and cues[-1][0].lower() in ("have", "has", "holds")
    if kind == "result" and is_supposed and not re.search(rf"\bthen\b|{FORMULA} *,", lead, re.IGNORECASE):
        kind = "assumption"
    # In "if A, B" and "since A, B" the comma starts the conclusion.
    if kind in ("case", "remark", "definition", "assumption") and re.search(r"[,:] *$", rest) and rest.strip(" ,:"):
        if kind != "definition" or cues[-1][0].lower().endswith(("ing", "with")):
            return Cue("result")
    if kind == "case":
        opens_sentence = _OPENING.issuperset(re.findall(r"(?<!\\)\b[a-z]+", lead[: cues[0].start()].lower()))
        opens_sentence &= FORMULA not in lead[: next(cue for cue in cues if cue.lastgroup == "case").start()]
        return (
            Cue("assumption", True, True, opens_sentence, cues[-1][0].lower() != "for")
            if len(rest.split()) < 8
            else Cue("result", is_stated=False)
        )
    return Cue(cast(Role, kind))


def is_supposition(lead: str) -> bool:
    """Whether these words say outright that the display after them is assumed."""
    rest = _CONCLUDING.split(lead)[-1] if "then" in lead.lower() else lead
    return (
        re.search(r"\b(?:suppos|assum(?:e|ing)|let|if|provided|fix|consider|choose|pick)", rest, re.IGNORECASE)
        is not None
    )


def is_excuse(words: str) -> bool:
    return _EXCUSE.search(words) is not None


def formulas_in(reason: str) -> list[str]:
    """Of what stands beside a row, which may be words with formulas in them, or a formula with words in it."""
    if "$" in reason:
        return re.findall(r"\$([^$]+)\$", reason)
    parts = re.split(r"\\(?:text\w*|mbox)\s*\{[^{}]*\}|\\because", reason.strip().removeprefix("(").removesuffix(")"))
    return [part for part in parts if part.strip()]


def relations_in(chain: Chain) -> list[LatexRelation]:
    """Its links, with `a, b > 0` said of each name."""
    found = []
    for link in chain.links:
        names = [name.strip() for name in link.left.split(",")]
        is_list = all(re.fullmatch(r"[\\\w^*'{} ]{1,24}", x) and x.count("{") == x.count("}") for x in names)
        lefts = [name for name in names if "dots" not in name] if is_list else [link.left]
        found += [LatexRelation(left, link.relation, link.right, chain.ranges) for left in lefts if left]
    return found


def relations_of(latex: str) -> list[LatexRelation]:
    with suppress(InputError):
        if re.search(r"dots|\.\.", latex) and (counted := re.fullmatch(r"(\\?\w+) *= *([^=]+)", latex)):
            return [LatexRelation(counted[1], "in", rf"\{{{counted[2].rstrip('.,')}\}}")]
        return [relation for chain in chains_in(latex) for relation in relations_in(chain)]
    return []


def _traits(block: ProseBlock, words: str) -> Iterator[tuple[LatexRelation, Inline]]:
    def formula_at(offset: int) -> Inline | None:
        return next((each for each in block.formulas if each.start <= offset < each.end), None)

    for found in _TRAIT.finditer(words):
        trait = cast(Trait, found.lastgroup)
        parameter = formula_at(found.start()) if found["parameter"] else None
        before = _COPULA.search(words, max(found.start() - 150, 0), found.start())
        after = re.compile(r" *(?=§)").match(words, found.end()) or _NAMED_AFTER.match(words, found.end())
        subject = formula_at(before.start(1)) if before else formula_at(after.end()) if after else None
        is_denied = words[: found.start(trait)].lower().endswith(("non-", "non ", "not ", "log-", "quasi-", "strong "))
        if subject and not is_denied and bool(parameter) == (trait in _WITH_PARAMETER):
            parameters = (parameter.latex,) if parameter else ()
            yield LatexRelation(_SUBJECT_END.split(subject.latex)[0].strip(), "is", trait, parameters), subject


def said_in(block: ProseBlock, words: str, lead: str) -> list[Said]:
    """`lead` is the start of the block's first sentence, if that began before a display."""
    found = [(each, formula) for formula in block.formulas for each in relations_of(formula.latex)]
    return [
        Said(relation, cue_of(last_sentence(lead + words[: formula.start])), formula.line, formula.start)
        for relation, formula in sorted([*found, *_traits(block, words)], key=lambda pair: pair[1].start)
    ]


def cases_round(offset: int, said: list[Said], words: str) -> tuple[LatexRelation, ...]:
    """The conditions that stand anywhere in the sentence at that offset."""
    start, end = offset - len(last_sentence(words[:offset])), offset + first_sentence_end(words[offset:])
    return tuple(each.relation for each in said if each.cue.is_passing and start <= each.offset < end)
