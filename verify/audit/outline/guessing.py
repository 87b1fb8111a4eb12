"""Reads a paper's formulas as their author most likely meant them. What is not understood becomes an opaque atom."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from lemmacheck.verify.audit.outline.skimming import Skimmer, extent
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.guide import Ambiguity, Application, Unread
from lemmacheck.verify.trusted.syntax.latex.names import is_letter
from lemmacheck.verify.trusted.syntax.latex.pieces import NUMBER, Phrase, ValueShape
from lemmacheck.verify.trusted.syntax.latex.reader import transcribe_guided
from lemmacheck.verify.trusted.syntax.latex.tokens import Glyph, symbols
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BRACKETS, UNESCAPED, USUALLY_FUNCTIONS
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Entry, Scope, facts_of
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, Sort, Symbol, number, variable

_INDEX = re.compile(r"(?:(?:[i-nq-tKMNT\d]|\\ell|\\tau|[-+,'])(?: |$))+")
_ORDERS = ("O", "Ocal", "Otilde", "Ocaltilde", "o", "Omega", "Theta", "Omegatilde", "Thetatilde", "O_p", "o_p")
_TAKEN = frozenset(
    {*FUNCTIONS, "e", "pi", "E", "P", "Pr", "Var", "R", "Z", "Gamma", "grad", "dot", "norm", "det", "sum"}
)
_DECORATIONS = re.compile(r"(?<=.)(?:hat|bar|tilde|check|star|plus|minus)*(?:[_\d].*|'*)$")
_LIKELIEST = {"half-line": 0, "domain": 0, "component": 0, "transpose": 0, "norm": 0, "order": None, "mean": None}

AtomKind = Literal["norm", "probability", "mean", "order", "other"]


class OpaqueAtom(NamedTuple):
    name: str  # in plain text. Under a sum or the like it is a function of the bound variables that it holds.
    latex: str
    kind: AtomKind  # a norm, bars included, and a probability are never negative; an order is O(...) or the like
    letters: frozenset[str]  # that stand in it, as plain names
    reason: str  # why it was not read


class Guess(NamedTuple):
    text: str  # plain text, for the parser under the guesser's `scope`
    shape: ValueShape
    atoms: tuple[OpaqueAtom, ...]
    choices: tuple[tuple[Ambiguity, int | None], ...]  # each ambiguity that was met, with the reading taken

    @property
    def is_opaque(self) -> bool:
        """Whether nothing of it was understood."""
        return any(atom.name == self.text.strip("()") for atom in self.atoms)


def _in_dollars(latex: str) -> str:
    return f"${latex.replace('$', ' ')} $"


def _sort(shape: ValueShape) -> Sort:
    sizes = tuple(number(int(size)) if size.isdecimal() else variable(size or "d") for size in shape.sizes)
    return Sort("matrix" if sizes[1:] else "vector", sizes) if sizes else REAL


def _kind(found: list[Glyph]) -> AtomKind:
    head = next((each.word or each.text for each in found if each.text not in ("{", r"\mathbf", r"\tilde")), "")
    if head in ("|", r"\|", r"\lvert", r"\lVert"):
        return "norm"
    if any(each.text in BRACKETS for each in found) or head == "E":
        if canonical(head) in _ORDERS:
            return "order"
        return "probability" if head in ("P", "Pr", r"\Pr") else "mean" if head == "E" else "other"
    return "other"


def _key(parts: list[str], found: list[Glyph]) -> tuple[str, ...]:
    """What two spellings of one term share: braces round one symbol and the kind of bar make no difference."""
    text = " ".join(part + each.suffix for part, each in zip(parts, found, strict=True))
    return tuple(
        re.sub(
            r"\\[lr]([vV]ert)", lambda bar: "\\|"[bar[1] == "vert" :], re.sub(r"\{ ([^ {}]+) \}", r"\1", text)
        ).split()
    )


def _spelling(source: str, found: list[Glyph]) -> str:
    spans = dict.fromkeys((each.start, each.end, each.suffix) for each in found)
    parts = [
        source[start:end] + {"star": "^*", "plus": "^+", "minus": "^-"}.get(suffix, "") for start, end, suffix in spans
    ]
    return "".join(part + " " * bool(re.search(r"\\[A-Za-z]+$", part)) for part in parts).strip()


class Guesser:
    """A `Guide` with the usual conventions. One serves many formulas, whose atoms and functions then agree.

    Override `choose` to try another reading, and `applied` to give an undeclared name vectors as its values.
    """

    def __init__(self, scope: Scope, context: Iterable[str] = ()) -> None:
        """The context is the LaTeX of the formulas round about, which shows which names are functions or sequences."""
        self._known: dict[str, Entry] = dict(scope)  # with the atoms, whose randomness the reader must see
        self.functions: dict[str, Symbol] = {}  # the undeclared names that were read as functions or sequences
        self.atoms: dict[tuple[str, ...], OpaqueAtom] = {}
        self.choices: dict[Ambiguity, int | None] = {}
        self._heads: dict[tuple[str, tuple[Sort, ...]], str] = {}
        self._bare, self._applied, self._indexed = set[str](), set[str](), set[str]()
        for latex in context:
            self._survey(latex)

    @property
    def scope(self) -> Scope:
        return {**self._known, **self.functions}

    def _survey(self, latex: str) -> None:
        with suppress(FormulaError):
            found = symbols(_in_dollars(latex))
            skimmer = Skimmer(found)
            for place, symbol in enumerate(found):
                if not (is_letter(symbol) or symbol.word):
                    continue
                name, following = canonical(symbol.word or symbol.text), skimmer.text(place + 1)
                end = skimmer.after_group(place + 2)
                if following == "(" and skimmer.text(end) in (")", ","):
                    self._applied.add(name)
                elif following == "_" and any(map(is_letter, found[place + 2 : end])):
                    self._indexed.add(name)
                elif following not in ("(", "_") and (following, skimmer.text(place + 3)) != ("^", "("):
                    self._bare.add(name)

    def _is_applied(self, name: str, bracket: str) -> bool:
        inner = re.sub(r"\{[^{}]*\}|\([^()]*\)", "", re.sub(r"\{[^{}]*\}|\([^()]*\)", "", bracket[1:-1]))
        stem = name.rstrip("'").partition("_")[0].removesuffix("star")
        if "," in inner or stem in self._applied or stem != name.partition("_")[0]:
            return True
        if stem.lower().removesuffix("hat").removesuffix("tilde") in USUALLY_FUNCTIONS or stem.endswith(("cal", "us")):
            return stem not in self._bare
        # A product needs no brackets unless they hold a sum or a quotient.
        return not re.search(r"[-+/]|\\[dt]?frac", inner) or (
            len(stem) > 1 and stem[0].isupper() and stem not in self._bare
        )

    def likeliest(self, ambiguity: Ambiguity) -> int | None:
        kind, _, _, name, about = ambiguity
        match kind:
            case "application":
                return None if name in _ORDERS and name not in self._bare else int(self._is_applied(name, about))
            case "subscript":
                return int(
                    bool(_INDEX.fullmatch(about)) and (not about.replace(" ", "").isdecimal() or name in self._indexed)
                )
            case "superscript" if about == "T" and "T" not in facts_of(self._known).integers:
                return None
            case "superscript":
                return int(
                    about[0] == "(" and bool(_INDEX.fullmatch(about[2:-2])) and not re.search("[-+] [a-z]", about)
                )
            case "word":
                return int(len(name) > 3 and name[0].isupper() and name[1].islower() and not UNESCAPED.fullmatch(name))
            case "command":
                return int(name != about and not about.endswith(name))
            case "extent":
                return int(name == "+")
            case "neighbours":
                return None if about.startswith(("(", r"\frac", r"\tfrac")) else 0
            case "power":
                return int(name == "E" or about == "!")
            case "argument":
                return int(
                    ambiguity.readings[1].endswith(")") and not re.search(r"[\\(][^ ]*\)$", ambiguity.readings[1])
                )
        return _LIKELIEST.get(kind, 0)

    def choose(self, ambiguity: Ambiguity) -> int | None:
        self.choices[ambiguity] = self.likeliest(ambiguity)
        return self.choices[ambiguity]

    def range_of(self, index: str) -> tuple[str, str] | None:
        """Nothing is known of it but that it is the same wherever the index recurs."""
        return "1", f"last_{index}"

    def applied(self, application: Application) -> tuple[str, ValueShape]:
        stem = application.name.rstrip("'")
        if (
            stem != application.name
            and not application.indices
            and [each.shape for each in application.arguments] == [NUMBER]
        ):
            head, shape = self.applied(application._replace(name=stem))
            return head + application.name[len(stem) :], shape
        name = application.name.replace("'", "prime")
        inputs = (*[INTEGER] * len(application.indices), *(_sort(each.shape) for each in application.arguments))
        if (name, inputs) not in self._heads:
            is_free = name not in self._bare and name not in _TAKEN
            options = (
                f"{name}_{'of' if application.arguments else 'at'}{k or ''}" for k in range(len(self.functions) + 1)
            )
            head = next(each for each in (*[name] * is_free, *options) if each not in self.scope)
            self._heads[name, inputs], self.functions[head] = head, Symbol(head, REAL, inputs)
        return self._heads[name, inputs], NUMBER

    def opaque(self, unread: Unread) -> tuple[int, Phrase] | None:
        if (end := extent(unread)) is None:
            return None
        found = list(unread.symbols[unread.start : end])
        spelt = [canonical(each.text) if is_letter(each) else each.text + each.word for each in found]
        # A name with an accent or a subscript is taken to stand wherever its letter does.
        bound = [name for part in dict.fromkeys(spelt) for name in unread.bound if _DECORATIONS.sub("", name) == part]
        key = _key([f"#{bound.index(part)}" if part in bound else part for part in spelt], found)
        key += tuple(name for name in bound if name not in spelt)
        if key not in self.atoms:
            letters = frozenset(part for part, each in zip(spelt, found, strict=True) if is_letter(each)) - set(bound)
            latex = _spelling(unread.source, found)
            kind = _kind(found) if unread.level == "factor" else "other"
            atom = OpaqueAtom(f"atom{len(self.atoms) + 1}", latex, kind, letters, unread.error.message)
            is_random = kind not in ("mean", "probability") and any(
                getattr(self._known.get(x), "random", False) for x in letters
            )
            self.atoms[key] = atom
            if bound or is_random:
                self._known[atom.name] = Symbol(
                    atom.name, REAL, tuple(_sort(unread.bound[x]) for x in bound), is_random
                )
        return end, Phrase(self.atoms[key].name + f"({', '.join(bound)})" * bool(bound))

    def read(self, latex: str) -> Guess:
        """A term or a condition without dollars. It raises FormulaError if not even atoms make one of it."""
        self._survey(latex)
        self.choices = {}
        plain = transcribe_guided(_in_dollars(latex), self._known, self)
        names = set(re.findall(r"atom\d+", plain.text))
        atoms = tuple(atom for atom in self.atoms.values() if atom.name in names)
        return Guess(plain.text, plain.shape, atoms, tuple(self.choices.items()))
