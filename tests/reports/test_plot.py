import re
from xml.etree.ElementTree import fromstring

from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.reports.axis import Axis
from lemmacheck.reports.plot import draw_plot, pictured_outcome
from lemmacheck.reports.record import Outcome, Plot, Series


def drawn(**fields):
    return draw_plot(Plot(variable="x", **fields))


def test_the_failing_point_has_measured_above_claimed(by_id):
    svg = fromstring(pictured_outcome(by_id["log-chain"].links[1]).svg)
    claimed, measured = (svg.find(f"*[@class='{side}']/{{*}}circle") for side in ("claimed", "measured"))
    assert measured.get("cx") == claimed.get("cx")
    assert float(measured.get("cy")) < float(claimed.get("cy"))
    assert "failing point" in svg.itertext()


def test_a_curve_is_not_drawn_across_a_hole():
    svg = fromstring(drawn(x=[0, 1, 2, 3, 4], measured=[1, 2, None, 2, 1], claimed=[3] * 5, mark=1))
    assert [svg.find(f"*[@class='{side}']/*").get("d").count("M") for side in ("measured", "claimed")] == [2, 1]


def test_ticks_are_round_and_lie_where_their_values_do():
    linear, log = Axis([-1, 1], (0, 108), log=False), Axis([1e-2, 1e2], (0, 108), log=True)
    assert linear.ticks() == [(4, "−1"), (29, "−0.5"), (54, "0"), (79, "0.5"), (104, "1")]
    assert log.ticks() == [(4, "10⁻²"), (29, "10⁻¹"), (54, "1"), (79, "10"), (104, "10²")]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(*[st.lists(st.floats(), max_size=4)] * 3, st.floats(), st.booleans(), st.booleans())
def test_any_numbers_stay_on_the_canvas(x, measured, claimed, mark, log_x, discrete):
    svg = drawn(x=x, measured=measured, claimed=claimed, mark=mark, log_x=log_x, discrete=discrete)
    for across, down in re.findall(r"M([^,]+),([^ hHvV]+)", svg):
        assert 0 <= float(across) <= 360
        assert 0 <= float(down) <= 230


def test_a_band_surrounds_its_line_and_reaches_the_frame_where_it_is_unbounded():
    series = [Series(name="a", y=[2, 3], lower=[1, 2], upper=[None, 4]), Series(name="<b>", y=[1, 1])]
    svg = fromstring(drawn(x=[0, 1], series=series))
    line, band = (re.findall(r",([\d.]+)", path.get("d")) for path in svg.find("*[@class='measured']"))
    assert float(band[0]) > float(line[0]) > float(band[3]) == 26
    assert {"a", "<b>"} <= set(svg.itertext())


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(*[st.lists(st.none() | st.floats(), max_size=3)] * 3, st.booleans(), st.booleans(), st.booleans())
def test_any_band_stays_on_the_canvas(y, lower, upper, claimed, log, has_labels):
    series = [Series(name="a", y=y, lower=lower, upper=upper, claimed=claimed)]
    svg = drawn(x=[1, 2, 3], series=series, log_x=log, log_y=log, labels=["p", "q", "r"] * has_labels)
    for across, down in re.findall(r"([^M ,]+),([^ hHvVz]+)", svg):
        assert 0 <= float(across) <= 360
        assert 0 <= float(down) <= 230


def test_a_plot_says_what_it_shows_and_what_was_held_fixed():
    plot = Plot(variable="x", x=[0, 1], measured=[0, 1], claimed=[2, 2], held={"y": "1/2"})
    picture = pictured_outcome(Outcome(verdict="proved", plot=plot))
    assert picture.caption == "Held fixed: y = 1/2."
    assert fromstring(picture.svg).find(".//*[@class='quantity']").text == "each side"


def test_sides_that_coincide_are_drawn_only_if_that_is_the_fault():
    plot = Plot(variable="x", x=[0, 1], measured=[0, 1], claimed=[0, 1])
    assert [bool(pictured_outcome(Outcome(verdict=it, plot=plot))) for it in ("proved", "refuted")] == [False, True]
