from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import copulanet as cn
from tests.report.cases import AWKWARD, awkward_report, report_on

ALARM = report_on(cn.alarm())
MEMBERS = ".members .link"


def test_the_page_loads_nothing_and_its_policy_stops_any_other_script_or_picture(reader):
    reader.open(ALARM)
    assert sum(event["method"] == "Network.requestWillBeSent" for event in reader.page.events) == 1
    assert not reader.complaints()
    refused = reader.page.evaluate("""new Promise(resolve => {
        const refused = [];
        addEventListener("securitypolicyviolation", event =>
            refused.push(event.effectiveDirective) == 2 && resolve(refused.sort()));
        document.body.append(Object.assign(document.createElement("script"), {text: "ran = 1"}));
        new Image().src = "beside.png";
    })""")
    assert refused == ["img-src", "script-src-elem"]
    reader.page.events.clear()


def test_a_click_on_each_node_shows_its_markov_blanket(reader):
    reader.open(ALARM)
    moral = nx.moral_graph(cn.alarm())
    for name in moral:
        reader.click(reader.node(name))
        assert sorted(reader.each(MEMBERS)) == sorted(moral[name])
        assert set(reader.each(".node.lit title")) == {name, *moral[name]}
    reader.press("Escape")
    assert not reader.each(".lit")


def test_in_a_network_the_blanket_is_the_neighbours(reader):
    report = report_on(nx.DiGraph(["ac", "bc"]), causal=False, target="a")
    reader.open(replace(report, edges=report.edges.iloc[:, :4].assign(kind="undirected")))
    assert reader.each(MEMBERS) == ["c"]
    assert "not causal" in reader.each("#meaning")[0]


def test_a_click_on_an_edge_plots_the_rows_of_its_pair(reader):
    x = np.linspace(-1, 2, 50)
    frame = pd.DataFrame({"a": x, "b": np.where(x < 1.5, x**2, np.nan), "c": x, "d": x})
    reader.open(report_on(nx.DiGraph(["cd", "ab"]), frame))
    reader.click(reader.centre(".edge[data-source='0']"))
    assert reader.each("#panel h2") == ["a — b"]
    points = np.array(sorted(reader.each("circle", "[e.cx.baseVal.value, -e.cy.baseVal.value]")))
    for drawn, true in zip(points.T, frame.dropna()[["a", "b"]].T.values, strict=True):
        assert np.corrcoef(drawn, true)[0, 1] > 0.9999
    reader.click("figcaption button:last-child")
    heights = np.sort(reader.each("circle", "e.cy.baseVal.value"))
    assert np.ptp(np.diff(heights)) < 0.01


def test_without_rows_or_edges_the_page_still_answers(reader):
    reader.open(ALARM, rows=0)
    assert "without the table's rows" in reader.each("#panel")[0]
    reader.open(report_on(nx.empty_graph("ab", nx.DiGraph)))
    reader.click(reader.node("a"))
    assert "No edge reaches" in reader.each("#panel")[0]


def test_the_sliders_hide_the_same_edges_in_the_picture_and_the_table(reader):
    reader.open(ALARM)
    reader.each("#strength", "e.focus()")
    reader.press(*["ArrowRight"] * 6)
    assert reader.visible(".edge") == reader.visible("tbody tr") == 40
    reader.press("Tab", *["ArrowRight"] * 50)
    expected = (ALARM.edges.head(40)["confidence"] >= 0.5).sum()
    assert reader.visible(".edge") == reader.visible("tbody tr") == expected
    assert reader.each("#shown") == [f"{expected} of 46 edges"]


def test_the_table_sorts_and_is_used_by_keyboard(reader):
    reader.open(ALARM)
    reader.click("th[data-key=confidence]")
    confidences = sorted(ALARM.edges["confidence"])
    assert reader.each("td:nth-child(5)", "+e.textContent") == confidences[::-1]
    reader.click("th[data-key=confidence]")
    assert reader.each("td:nth-child(5)", "+e.textContent") == confidences
    reader.each("th[data-key=source] button", "e.focus()")
    reader.press("Enter", *["Tab"] * 6, "ArrowDown", "ArrowDown", "Enter")
    edges = ALARM.edges.sort_values("source", kind="stable")
    assert reader.each("td:first-child") == edges["source"].tolist()
    assert reader.each("#panel h2 bdi") == edges.iloc[1, :2].tolist()


def test_the_mouse_and_the_keys_pan_and_zoom(reader):
    reader.open(ALARM)
    start, width = reader.node("HR"), reader.rectangle(".scene")["width"]
    start = {axis: round(at) for axis, at in start.items()}
    reader.mouse("Wheel", start, deltaX=0, deltaY=-120)
    assert reader.rectangle(".scene")["width"] > 1.2 * width
    assert reader.node("HR") == pytest.approx(start, abs=1)
    end = {"x": start["x"] + 80, "y": start["y"] - 50}
    for kind, at in ("Pressed", start), ("Moved", end), ("Released", end):
        reader.mouse(kind, at, button="left", clickCount=1)
    assert reader.node("HR") == pytest.approx(end, abs=1)
    assert not reader.each(".lit")  # A drag is not a click.
    reader.press("ArrowRight")
    assert reader.node("HR")["x"] < end["x"] - 20
    reader.press("0")
    assert reader.node("HR") == pytest.approx(start, abs=1)
    reader.press("-")
    assert reader.rectangle(".scene")["width"] < 0.8 * width


def test_a_phone_needs_no_sideways_scrolling_and_taps_and_pinches(reader):
    reader.open(awkward_report(), width=380)
    assert reader.page.evaluate("document.documentElement.scrollWidth") == 380
    reader.open(ALARM, width=380, height=1000)
    reader.touch([reader.node("CATECHOL")])
    assert reader.each("#panel h2") == ["CATECHOL"]
    assert reader.rectangle(".chosen text")["height"] >= 7
    middle, width = reader.centre("#graph"), reader.rectangle(".scene")["width"]
    reader.touch(*([middle | {"x": middle["x"] + d} for d in (-gap, gap)] for gap in (40, 60, 80)))
    assert reader.rectangle(".scene")["width"] == pytest.approx(2 * width, rel=0.02)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_edges_stand_out_as_wcag_asks(reader, scheme):
    def luminance(selector, paint):
        colour = reader.each(selector, f"getComputedStyle(e).{paint}.match(/\\d+/g).map(Number)")[0]
        return ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    reader.open(ALARM, scheme=scheme)
    card = luminance("#explorer", "backgroundColor")
    assert (card > 0.5) == (scheme == "light")
    for ratio in (
        luminance(".node text", "fill") / luminance(".node rect", "fill"),
        luminance(".edge.directed path", "stroke") / card,
        luminance(".edge.undirected path", "stroke") / card,
        luminance(".aside", "color") / card,
    ):
        assert max(ratio, 1 / ratio) > 4.5


def test_awkward_names_are_found_shown_and_kept_in_their_boxes(reader):
    reader.open(awkward_report())
    for shown in AWKWARD.values():
        reader.search(shown)
        reader.press("Enter")
        assert reader.each("#panel h2") == [shown]
        assert set(reader.each(".plot .tick.x title")) == set(AWKWARD.values())
    assert set(reader.each("td bdi")) == set(AWKWARD.values())
    assert reader.page.evaluate("[typeof ran, document.images.length]") == ["undefined", 0]
    assert all(reader.each(".node text", "e.getBBox().width < e.previousSibling.getBBox().width"))


def test_among_a_thousand_nodes_a_search_brings_one_into_legible_view(reader):
    dag = nx.relabel_nodes(nx.gnm_random_graph(1000, 1200, seed=0), "X{}".format)
    dag = nx.DiGraph(list(dag.edges))
    dag.add_nodes_from(f"alone{j}" for j in range(300))
    reader.open(report_on(dag))
    hub = max(dag, key=dag.degree)
    assert hub in reader.each(".landmarks text")
    reader.search(hub.lower())
    reader.press("Enter")
    assert set(reader.each(MEMBERS)) == set(nx.moral_graph(dag)[hub])
    frame, at = reader.rectangle("#graph"), reader.node(hub)
    assert frame["left"] < at["x"] < frame["right"]
    assert frame["top"] < at["y"] < frame["bottom"]
    assert reader.rectangle(".chosen text")["height"] >= 8
    reader.search("alone29")
    reader.press("ArrowDown", "Enter")
    assert reader.each("#panel h2") == ["alone290"]
