"""Commands of LaTeX and of common packages that stand for something simpler, defined as a document would."""

from functools import cache

from lemmacheck.verify.trusted.claims.tex.macros import Macros, read_macro
from lemmacheck.verify.trusted.claims.tex.scanning import Scanner

# Each is a name, its arguments in xparse's letters, and its body.
_DEFINITIONS = {
    # These change how a formula looks, and not what it says.
    "": r"""
        \xspace{}{} \allowbreak{}{} \protect{}{} \relax{}{} \nobreak{}{} \nonscript{}{} \ignorespaces{}{} \strut{}{}
        \mathstrut{}{} \ignorespacesafterend{}{} \noindent{}{} \centering{}{} \boldmath{}{} \delimsize{}{\middle}
        \tiny{}{} \scriptsize{}{} \footnotesize{}{} \small{}{} \normalsize{}{} \large{}{} \Large{}{} \normalcolor{}{}
        \color{o m}{} \textcolor{o m m}{#3} \mathcolor{o m m}{#3} \vphantom{m}{} \phantom{m}{} \hphantom{m}{}
        \smash{o m}{#2} \boxed{m}{#1} \Aboxed{m}{#1} \lefteqn{m}{#1} \shoveleft{o m}{#2} \shoveright{o m}{#2}
        \mathclap{o m}{#2} \mathllap{o m}{#2} \mathrlap{o m}{#2} \smashoperator{o m}{#2} \cramped{o m}{#2}
        \hiderel{m}{#1} \mathrel{m}{#1} \mathbin{m}{#1} \mathord{m}{#1} \mathinner{m}{#1} \mathopen{m}{#1}
        \mathclose{m}{#1} \mathchoice{m m m m}{#1} \adjustlimits{}{} \splitfrac{m m}{#1 #2} \splitdfrac{m m}{#1 #2}
        \IEEEeqnarraymulticol{m m m}{#3} \texorpdfstring{m m}{#1} \noalign{m}{} \hyperref{o m}{#2}
        \vcentcolon{}{:} \ordinarycolon{}{:}
    """,
    "physics": r"""
        \abs{s m}{\left\lvert #2 \right\rvert} \norm{s m}{\left\lVert #2 \right\rVert} \qty{}{} \dd{}{\mathrm{d}}
        \pqty{m}{(#1)} \bqty{m}{[#1]} \Bqty{m}{\{#1\}} \tr{}{\operatorname{tr}} \Tr{}{\operatorname{tr}} \grad{}{\nabla}
        \vb{s m}{\mathbf{#2}} \order{s m}{\mathcal{O}(#2)} \qq{s m}{\quad\text{#2}\quad} \erf{}{\operatorname{erf}}
    """,
    "commath": r"""
        \abs{o m}{\left\lvert #2 \right\rvert} \norm{o m}{\left\lVert #2 \right\rVert} \del{o m}{(#2)} \sbr{o m}{[#2]}
        \cbr{o m}{\{#2\}} \set{o m}{\{#2\}} \dif{}{\mathrm{d}} \envert{o m}{\left\lvert #2 \right\rvert}
        \enVert{o m}{\left\lVert #2 \right\rVert} \intcc{o m}{[#2]} \intoo{o m}{(#2)}
    """,
    "braket": r"\set{m}{\{#1\}} \Set{m}{\{#1\}} \braket{m}{\langle #1 \rangle} \Braket{m}{\langle #1 \rangle}",
}


def read_definitions(text: str) -> Macros:
    """From a list of names, each followed by its arguments in xparse's letters and by its body."""
    scanner, macros = Scanner(text), {}
    while token := scanner.take():
        macros[token.name] = read_macro(scanner, "NewDocumentCommand", {})
    return macros


@cache
def commands_of(package: str) -> Macros:
    """The package "" holds those that are always in force."""
    return read_definitions(_DEFINITIONS.get(package, ""))
