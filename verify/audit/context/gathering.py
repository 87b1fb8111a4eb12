"""Walks an outline, and notes for each step which of the document's statements are in force there.

A theorem's conclusions never are in its own proof, nor is anything that the text only sets out to show.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmacheck.verify.audit.context import prose
from lemmacheck.verify.audit.context.comments import Corrections, corrections_of
from lemmacheck.verify.audit.context.echoes import Concordance, runs_backwards
from lemmacheck.verify.audit.context.letters import can_be_defined, head_of, is_name, squeezed, stems_in
from lemmacheck.verify.audit.context.model import Fact, LatexRelation, PlacedFact, Role, Situation, SourcePlace
from lemmacheck.verify.audit.context.prose import Cue
from lemmacheck.verify.audit.context.sifting import remote, sifted, surroundings
from lemmacheck.verify.audit.outline.chains import references_in
from lemmacheck.verify.audit.outline.model import Chain, DisplayBlock, Environment, Outline, ProseBlock

_THEOREM = re.compile(r"th(?:eo|m)|lem|prop(?!erty)|cor|claim|fact|conj|restatable|observation|result")
_STANDING = re.compile(r"def|ass|asm|hyp|cond|notation|setting|algorithm")
_ASSUMPTION = re.compile(r"ass|asm|hyp|cond|setting")
_PROOF = re.compile(r"proof|^pf")
_PROOF_OF = re.compile(r"\bproofs? of\b.{0,80}", re.IGNORECASE | re.DOTALL)
_TITLE = re.compile(r"\\(?:sub)*(?:section|chapter)\*?\s*(?:\[[^]]*\])?\{((?:[^{}]|\{[^{}]*\})*)\}")
_NEXT_CASE = re.compile(r"\b(?:otherwise|else|case|other hand|conversely)\b", re.IGNORECASE)
_RIVAL_CASE = re.compile(
    r"\b(?:otherwise|else|conversely|case\W*(?:\d|[ivx]+\b|[a-d]\))|(?:first|second|third|other|last|remaining) case)",
    re.IGNORECASE,
)
_LONGEST_END = 12  # characters of a in a < b < c
_PASSING_TRAITS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "increasing", "decreasing")
_MOST_RECALLED = 400  # of the facts outside a proof


class Posted(NamedTuple):
    """A step at its place in the document."""

    block: DisplayBlock
    chain: Chain
    position: int  # of its link in the chain
    section: str
    situation: Situation
    places: tuple[SourcePlace, ...]  # of the situation's facts, its remote ones and its echoes, in that order
    corrections: Corrections


@dataclass(eq=False)
class _Scope:
    """A theorem, a proof, or the text of a section."""

    facts: list[PlacedFact] = field(default_factory=list)
    passing: list[PlacedFact] = field(default_factory=list)  # those of the facts that hold only in the present case
    of_the_case: list[PlacedFact] | None = None  # the results since a case was last opened
    theorem: "_Scope | None" = None  # of a proof
    is_theorem: bool = False
    cites: set[str] = field(default_factory=set)  # the labels that its text has named so far

    def close_case(self) -> None:
        if self.passing and not self.is_theorem:
            self.facts, self.passing = [each for each in self.facts if each not in self.passing], []

    def open_rival_case(self) -> None:
        """What one case gave is of no use in the next, even if its condition was in words or paragraphs ago."""
        if not self.is_theorem:
            self.facts, self.of_the_case = [each for each in self.facts if each not in (self.of_the_case or ())], []

    @property
    def hypotheses(self) -> list[PlacedFact]:
        return [each for each in self.facts if each.fact.role in ("definition", "assumption")]


def _role(relation: LatexRelation, cue: Cue) -> Role:
    is_equation = relation.sign in ("=", ":=", "=:", r"\gets")
    if relation.sign in (":=", "=:") or (cue.role == "definition" and is_equation):
        return "definition"
    if relation.sign in ("is", "in") and not cue.is_stated:
        return "assumption"
    return "assumption" if cue.role == "definition" else cue.role


def _fixes_a_letter(relation: LatexRelation) -> bool:
    """As x = 0 does, which is seldom meant for long."""
    is_letter = re.fullmatch(r"\\?[A-Za-z]+", relation.left) is not None
    return relation.sign == "=" and is_letter and not stems_in(relation.right)


def _is_lasting(fact: Fact, block: ProseBlock | DisplayBlock) -> bool:
    """Whether it outlives its section: it says what a name is, or stands in an assumption."""
    relation = fact.relation
    if fact.role == "assumption":
        is_assumed = isinstance(block, ProseBlock) and re.search(r"[Aa]ssum|[Tt]hroughout", block.text) is not None
        is_kind = (relation.sign == "is" and (is_assumed or relation.right not in _PASSING_TRAITS)) or (
            relation.sign == "in" and r"\mathbb" in relation.right
        )
        return is_kind or any(_ASSUMPTION.match(each.kind) for each in block.within)
    is_formula = (
        fact.role == "result" and isinstance(block, DisplayBlock) and relation.sign == "=" and is_name(relation.left)
    )
    is_reused = re.fullmatch(r"[a-z](?:\s*(?:\\left)?\(.*)?", relation.left) and block.within == ()
    return (is_formula or fact.role == "definition") and not (_fixes_a_letter(relation) or is_reused)


def _beyond(stated: Collection[tuple[str, ...]], placed: PlacedFact) -> PlacedFact:
    """Without those conditions of its case that are still in force and may not be readable."""
    if not placed.fact.provided:
        return placed
    provided = tuple(dict.fromkeys(x for x in placed.fact.provided if x.sign[0] in "<>" or x[:3] not in stated))
    return placed._replace(fact=placed.fact._replace(provided=provided))


def _beside(block: DisplayBlock, chain: Chain, k: int) -> Iterator[PlacedFact]:
    """The ranges beside a chain, and the formulas in the reason for one of its links."""
    link = chain.links[k]
    quoted = [latex for reason in link.reasons for latex in prose.formulas_in(reason)]
    for latex in (*chain.ranges, *quoted):
        for relation in prose.relations_of(latex):
            fact = Fact(relation, "assumption" if latex in chain.ranges else "remark", is_cited=True)
            yield PlacedFact(fact, SourcePlace(block.file, link.line))


class _Gathering:
    def __init__(self, outline: Outline) -> None:
        self._blocks, self.posted = outline.blocks, list[Posted]()
        self._concordance = Concordance(outline)
        self._scopes: dict[Environment, _Scope] = {}
        self._section, self._title = _Scope(), ""
        self._lasting: list[PlacedFact] = []  # definitions and standing assumptions
        self._labelled: dict[str, list[tuple[_Scope, PlacedFact]]] = defaultdict(list)
        self._noted: list[tuple[_Scope, PlacedFact]] = []
        self._last_theorem: _Scope | None = None
        self._lead, self._cited, self._seen = "", tuple[str, ...](), ""
        self._formulas: list[str] = []
        self._formulas_before: dict[DisplayBlock | ProseBlock, int] = {}
        for block in self._blocks:
            self._formulas_before[block] = len(self._formulas)
            self._formulas += (x.latex for x in (block.formulas if isinstance(block, ProseBlock) else block.chains))
        for k, block in enumerate(self._blocks):
            if isinstance(block, ProseBlock):
                self._prose(block)
            else:
                following = self._blocks[k + 1] if k + 1 < len(self._blocks) else None
                self._display(block, following if following and following.within == block.within else None)

    def _proved_by(self, title: str) -> _Scope | None:
        labels = references_in(title)
        return next((scope for each, scope in self._scopes.items() if each.label in labels and scope.is_theorem), None)

    def _open(self, within: tuple[Environment, ...]) -> list[_Scope]:
        """Outermost first."""
        for each in within:
            if each not in self._scopes and _PROOF.search(each.kind):
                theorem = self._proved_by(each.title) or self._last_theorem or self._section.theorem
                self._scopes[each], self._last_theorem, self._lead = _Scope(theorem=theorem), None, ""
            elif each not in self._scopes and _THEOREM.match(each.kind):
                self._scopes[each] = self._last_theorem = _Scope(is_theorem=True)
                self._lead = ""
        return [self._section, *(self._scopes[each] for each in within if each in self._scopes)]

    def _note(
        self, block: ProseBlock | DisplayBlock, fact: Fact, line: int, labels: tuple[str, ...] = ()
    ) -> PlacedFact:
        scope = self._open(block.within)[-1]
        if is_derived := fact.role in ("result", "remark"):
            fact = fact._replace(provided=(*fact.provided, *(each.fact.relation for each in scope.passing)))
        scope.facts.append(placed := PlacedFact(fact, SourcePlace(block.file, line)))
        self._noted.append((scope, placed))
        if is_derived and scope.of_the_case is not None:
            scope.of_the_case.append(placed)
        if scope is self._section and _is_lasting(fact, block):
            self._lasting.append(placed)
        for label in (*labels, *(each.label for each in block.within if not _PROOF.search(each.kind))):
            self._labelled[label].append((scope, placed))
        return placed

    def _prose(self, block: ProseBlock) -> None:
        heading = _PROOF_OF.search(block.text)
        if block.section and block.section != "paragraph":
            self._section, self._last_theorem, self._lead = _Scope(), None, ""
            self._title = " ".join(title[1].split()) if (title := _TITLE.search(block.text)) else self._title
        if heading and not block.within and (theorem := self._proved_by(heading[0])):
            self._section.theorem = theorem
        scope, words = self._open(block.within)[-1], prose.words_of(block)
        scope.cites.update(block.references)
        if _NEXT_CASE.search(words):
            scope.close_case()
        if _RIVAL_CASE.search(words):
            scope.open_rival_case()
        is_standing = any(_STANDING.match(each.kind) for each in block.within)
        said = prose.said_in(block, words, self._lead)
        for relation, cue, line, offset in said:
            # A closed sentence such as "It is clear for x = 0." sets up nothing.
            is_closed = prose.last_sentence(words[offset:]) != words[offset:]
            if cue.is_passing and is_closed and not scope.is_theorem and not cue.opens_sentence:
                continue
            role = _role(relation, Cue("definition") if is_standing and cue.role == "result" else cue)
            if _fixes_a_letter(relation) and is_closed and (role != "definition" and not cue.opens_sentence):
                continue
            provided = () if cue.is_passing else prose.cases_round(offset, said, words)
            placed = self._note(block, Fact(relation, role, provided=provided if role != "assumption" else ()), line)
            if cue.is_passing or _fixes_a_letter(relation):
                scope.passing.append(placed)
            if cue.is_case and cue.opens_sentence:
                scope.of_the_case = []
        sentence = prose.last_sentence(self._lead + words)
        self._cited = references_in(block.text[-len(sentence) - 200 :])
        self._lead, self._seen = sentence[-400:], self._seen + squeezed(" ".join(x.latex for x in block.formulas))
        if block.ends_paragraph and not sentence.strip():
            scope.close_case()

    def _afterwards(self, block: DisplayBlock, after: ProseBlock | DisplayBlock | None) -> tuple[list[PlacedFact], str]:
        """The reasons and ranges that the sentence after a display gives for it, and that sentence."""
        if not isinstance(after, ProseBlock):
            return [], ""
        words = prose.words_of(after)
        end = prose.end_of_reasons(words)
        is_reason = re.match(r"[\s,]*(?:[a-z(]|Here)", words) or prose.names_a_link(words)
        if not is_reason or re.match(r"[\s,]*(?:and|so|which|or|hence|thus|then|that is|i\.e|while)\b", words):
            return [], ""
        said = [each for each in prose.said_in(after, words, "") if each.offset < end]
        facts = [(Fact(each.relation, _role(each.relation, each.cue), is_cited=True), each.line) for each in said]
        kept = [(fact, line) for fact, line in facts if fact.role not in ("goal", "result")]
        return [PlacedFact(fact, SourcePlace(after.file, line)) for fact, line in kept], after.text[:end]

    def _in_force(self, scopes: list[_Scope], cited: tuple[str, ...]) -> list[PlacedFact]:
        """The nearest first."""
        theorems = [*(scope for scope in scopes if scope.is_theorem), *filter(None, (x.theorem for x in scopes))]

        def marked(facts: list[PlacedFact], **marks: bool) -> list[PlacedFact]:
            return [each._replace(fact=each.fact._replace(**marks)) for each in reversed(facts)]  # type: ignore[arg-type]

        found = []
        for scope, placed in (pair for label in cited for pair in self._labelled.get(label, ()) if label):
            is_hypothesis = scope.is_theorem and placed.fact.role == "assumption"
            if scope not in theorems and not is_hypothesis:
                found += marked([placed], is_cited=True, is_general=scope not in scopes[-1:])
        for scope in reversed(scopes):
            own = scope.hypotheses if scope.is_theorem else scope.facts[-_MOST_RECALLED:]
            if scope is not scopes[-1] and not scope.is_theorem:
                # The text before a theorem often announces it.
                own = scope.hypotheses[-_MOST_RECALLED:] if scope is self._section else own
            found += marked(own, is_general=scope is not scopes[-1])
            found += marked(scope.theorem.hypotheses if scope.theorem else [], is_general=True)
        found += marked(self._lasting[-_MOST_RECALLED:], is_general=True)
        stated = {each.fact.relation[:3] for each in found if each.fact.role in ("assumption", "definition")}
        return [_beyond(stated, each) for each in found if each.fact.role != "goal"]

    def _out_of_force(self, scopes: list[_Scope]) -> list[PlacedFact]:
        """What this proof has cited, and what has been derived or defined elsewhere. The nearest come first."""
        own = {*scopes[1:], scopes[-1], *(scope.theorem for scope in scopes)}
        proved = {scope.theorem for scope in self._scopes.values()}
        cited = [pair for label in sorted(scopes[-1].cites) if label for pair in self._labelled.get(label, ())]
        earlier = (
            pair for pair in reversed(self._noted[-_MOST_RECALLED:]) if not pair[0].is_theorem or pair[0] in proved
        )
        return [
            placed._replace(fact=Fact(placed.fact.relation, placed.fact.role, True, k < len(cited) or scope.is_theorem))
            for k, (scope, placed) in enumerate((*cited, *earlier))
            if scope not in own and placed.fact.role != "goal"
        ]

    def _role_of(self, block: DisplayBlock, chain: Chain, cue: Cue) -> Role:
        """That of a chain's first link."""
        first = chain.links[0]
        if chain.follows in ("implies", "iff") or chain.continues:
            return "goal" if cue.role == "goal" else "result"
        is_standing = any(_STANDING.match(each.kind) for each in block.within)
        is_defining = first.relation == "=" and is_name(first.left)
        is_new = is_defining and can_be_defined(first.left) and squeezed(head_of(first.left)) not in self._seen
        is_new = is_new and not self._open(block.within)[-1].is_theorem
        if first.relation in (":=", "=:", r"\gets") or is_new or chain.follows == "where" or is_standing:
            return "definition" if "=" in first.relation and first.relation[0] not in "<>" else "assumption"
        if cue.is_passing and is_defining and not chain.links[1:] and re.search(r"\b(?:for|when)\W*$", self._lead):
            return "definition"
        if cue.role == "assumption" and not prose.is_supposition(self._lead):
            return "result"
        if cue.role == "assumption" and chain.links[1:]:
            is_bounded = len(chain.links) == 2 and first.relation != "=" and len(first.left) < _LONGEST_END
            return "assumption" if is_bounded or self._open(block.within)[-1].is_theorem else "result"
        if cue.role == "definition" and not is_defining:
            return (
                "assumption" if re.search(r"(?:\b[Ll]et|\bwhere|defined as|defined by)\W*$", self._lead) else "result"
            )
        is_estimate = first.relation not in ("=", "<", "<=", ">", ">=", "in")
        return "result" if cue.role == "remark" or cue.is_passing or (is_estimate and cue.role != "goal") else cue.role

    def _display(self, block: DisplayBlock, after: ProseBlock | DisplayBlock | None) -> None:
        scopes, corrections, cue = self._open(block.within), corrections_of(block), prose.cue_of(self._lead)
        reasons, sentence = self._afterwards(block, after)
        is_qualified = re.match(r"[\s,]*(?:if|when|for|provided|as long as)\b", sentence)
        provided = tuple(each.fact.relation for each in reasons if is_qualified and each.fact.role == "assumption")
        chains = [chain for chain in block.chains if chain.links]
        for chain in (chain for chain in chains if chain.follows == "where"):
            stated = (Fact(each, _role(each, Cue("definition")), is_cited=True) for each in prose.relations_in(chain))
            reasons += [PlacedFact(fact, SourcePlace(block.file, chain.line)) for fact in stated]
        for brace in block.braces:
            if is_name(name := re.sub(r"^\s*(?::=|=:|=|\\triangleq|\\eqqcolon|\\coloneqq)", "", brace.note).strip()):
                named = Fact(LatexRelation(name, "=", brace.term), "definition")
                self._note(block, named, block.line)
        elsewhere = self._out_of_force(scopes)
        for chain in chains:
            role = self._role_of(block, chain, cue)
            links = corrections.applied(LatexRelation(x.left, x.relation, x.right) for x in chain.links)
            for k, link in enumerate(chain.links):
                cited = (*link.references, *references_in(sentence), *self._cited)
                in_force = [*corrections.facts, *_beside(block, chain, k), *reasons, *self._in_force(scopes, cited)]
                facts = sifted(links, k, in_force)
                taken = {each.fact.relation for each in facts}
                far = remote(links, k, (x for x in (*in_force, *elsewhere) if x.fact.relation not in taken))
                echoes = self._concordance.echoes_of(block, chain, k) if links[k].right == link.right else {}
                situation = Situation(
                    links[k],
                    tuple(each.fact for each in facts),
                    links[k - 1] if k else None,
                    links[k + 1] if links[k + 1 :] else None,
                    is_assumed=link.relation in (":=", "=:")
                    or role == "assumption"
                    or (role == "definition" and not k),
                    is_excused=prose.is_excuse(" ".join([*link.reasons, self._lead, sentence])),
                    surroundings=surroundings(links[k], self._formulas, self._formulas_before[block]),
                    remote=tuple(each.fact for each in far),
                    echoes=tuple(echoes),
                    runs_backwards=runs_backwards(chain, k),
                )
                places = (*(each.place for each in (*facts, *far)), *echoes.values())
                self.posted.append(Posted(block, chain, k, self._title, situation, places, corrections))
            self._conclude(block, chain, links, role, provided)
        self._seen += squeezed(block.latex)
        is_closed = re.search(r"\.(?:\s|\\[,;!\\]|\\label\{[^{}]*\}|\\nonumber|\\end\{\w+\*?\})*$", block.latex)
        self._lead = "" if is_closed or cue.role == "result" else f"{self._lead} {prose.FORMULA} "
        self._lead = self._lead or f"{prose.FORMULA} " * bool(provided)
        self._cited = ()
        if is_closed and after and after.line > block.last_line + 1:
            scopes[-1].close_case()

    def _conclude(
        self,
        block: DisplayBlock,
        chain: Chain,
        links: tuple[LatexRelation, ...],
        role: Role,
        provided: tuple[LatexRelation, ...],
    ) -> None:
        """Notes a chain's links, and what it says of its two ends."""
        provided += tuple(each for latex in chain.ranges for each in prose.relations_of(latex))
        signs = {link.sign for link in links} - {"=", ":=", "=:"}
        whole = "=" if not signs else "<=" if signs <= {"<", "<="} else ">=" if signs <= {">", ">="} else ""
        labels = tuple(label for link in chain.links for label in link.labels) or block.labels
        later: Role = "goal" if role == "goal" else "result"
        for k, link in enumerate(links):
            own = "definition" if link.sign in (":=", "=:") else later if k and role != "assumption" else role
            fact = Fact(link._replace(ranges=chain.ranges), own, provided=provided)
            self._note(block, fact, chain.links[k].line, labels)
        if links[1:] and whole and role != "assumption":
            ends = LatexRelation(links[0].left, whole, links[-1].right, chain.ranges)
            self._note(block, Fact(ends, later, provided=provided), chain.links[-1].line, labels)


def steps_of(outline: Outline) -> list[Posted]:
    return _Gathering(outline).posted
