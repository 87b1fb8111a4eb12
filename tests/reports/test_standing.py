from lemmacheck.reports.document import build_document
from lemmacheck.reports.graph import lay_out
from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.reports.standing import findings, standings


def proved(name, **fields):
    return ClaimResult(id=name, verdict="proved", seconds=0, **fields)


def graphs_of(record):
    return lay_out(build_document(record, str, longest_text=1000).sections[0].entries)


def test_gaps_and_faith_are_inherited(sample):
    theorem = next(standing for standing in standings(sample) if standing.claim.id == "main-theorem")
    assert theorem.label == "proved, with a gap"
    assert [gap.id for gap in theorem.gaps] == ["log-chain"]
    assert [lemma.claim.id for lemma in theorem.assumptions + theorem.reductions] == ["cybenko", "gelu-lipschitz"]


def test_findings_put_surprises_first(sample):
    found = [standing.claim.id for standing in findings(standings(sample))]
    assert found == ["log-chain", "pole", "hard", "as-printed", "tail-bound", "main-theorem"]


def test_an_unexpected_proof_is_a_finding():
    assert len(findings(standings(Record(claims=[proved("a", expect="refuted"), proved("b")])))) == 1


def test_a_lemma_outside_the_run_is_a_gap_only_if_the_record_says_so():
    elsewhere = ClaimResult(id="lemma", origin="other.toml", verdict="refuted", seconds=0)
    record = Record(claims=[proved("a", uses=["lemma"]), proved("b", uses=["lemma"], gaps=["lemma"]), elsewhere])
    assert [standing.label for standing in standings(record)] == ["proved", "proved, with a gap", "refuted"]


def test_the_graph_puts_lemmas_first_and_marks_broken_steps(sample):
    (graph,) = graphs_of(sample)
    x = {node.ref.id: node.x for node in graph.nodes}
    assert x["log-chain"] == x["cybenko"] < x["tail-bound"] < x["main-theorem"]
    assert sorted(edge.broken for edge in graph.edges) == [False, False, True, True]


def test_a_cycle_is_drawn_whole():
    (graph,) = graphs_of(Record(claims=[proved("a", uses=["b"]), proved("b", uses=["a", "b", "absent"])]))
    assert len({(node.x, node.y) for node in graph.nodes}) == 3
    assert len(graph.edges) == 4


def test_findings_are_ordered_by_weight():
    weights = ["ours", None, "wording", "proof", "result"]
    false = [ClaimResult(id=str(w), verdict="refuted", expect="refuted", seconds=0, weight=w) for w in weights]
    true = [proved("misprint", weight="misprint"), proved("extension", weight="ours")]
    found = [standing.claim.id for standing in findings(standings(Record(claims=false + true)))]
    assert found == ["result", "proof", "misprint", "wording", "None", "ours"]
