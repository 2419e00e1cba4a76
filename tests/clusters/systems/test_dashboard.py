import re

from benchmarks.clusters_dashboard import browser

# The name of each task that the page's plots hold.
NAMES = """[...Bokeh.documents[0].all_models].flatMap(model => [...model.data?.name ?? []])"""


def test_a_browser_shows_the_stages_by_name_during_a_run(bench):
    run = bench.learn("--workers", 1)
    run.until_logged("/status")
    with browser(re.search(r"http://\S+", run.log)[0]) as page:
        run.until(lambda: "edges_resample" in (page.evaluate(NAMES) or ()))
        assert {"skeleton_bernstein_entropy", "propagation"} <= set(page.evaluate(NAMES))
    bench.assert_undisturbed(run)
