from lemmacheck.reports.document import build_document
from lemmacheck.reports.graph import lay_out
from lemmacheck.reports.record import Baseline, Change, ClaimResult, Record
from lemmacheck.reports.standing import findings, standings


def proved(name, **fields):
    return ClaimResult(id=name, verdict="proved", seconds=0, **fields)


def graphs_of(record):
    return lay_out(build_document(record, str, longest_text=1000).dependencies[0])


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
    broken, whole = (graph := graphs_of(sample)).broken, graph.whole
    assert [node.ref.id for node in broken.nodes] == ["log-chain", "tail-bound", "main-theorem"]
    assert [node.ref.id for node in whole.nodes][:3] == ["log-chain", "cybenko", "tail-bound"]
    assert sorted(edge.broken for edge in whole.edges) == [False, False, True, True]


def test_a_cycle_is_drawn_whole():
    graph = graphs_of(Record(claims=[proved("a", uses=["b"]), proved("b", uses=["a", "b", "absent"])])).whole
    assert (len(graph.nodes), len(graph.edges)) == (3, 3)


def test_a_claim_that_fails_the_gate_is_not_green():
    baseline = Baseline(
        changes=[Change(id="grew", kind="error grew", detail=""), Change(id="new", kind="new", detail="")]
    )
    everyone = standings(
        Record(claims=[proved("a", expect="refuted"), proved("grew"), proved("new")], baseline=baseline)
    )
    assert [(each.tone, each.expectation) for each in everyone] == [
        ("bad", "expected refuted"),
        ("bad", "error grew"),
        ("good", ""),
    ]
    assert findings(everyone) == everyone[:2]


def test_findings_are_ordered_by_weight():
    weights = ["ours", None, "wording", "proof", "result"]
    false = [ClaimResult(id=str(w), verdict="refuted", expect="refuted", seconds=0, weight=w) for w in weights]
    true = [proved("misprint", weight="misprint"), proved("extension", weight="ours")]
    found = [standing.claim.id for standing in findings(standings(Record(claims=false + true)))]
    assert found == ["result", "proof", "misprint", "wording", "None", "ours"]
