import re

from hintjax.report.measures import measures_page


def measure(*methods):
    return {"documents": 3, "words": [1, 2], "methods": {name: {"curve": [0.1, 0.2]} for name in methods}}


def test_a_method_has_one_stroke_of_its_own_in_every_chart():
    results = {"aopc": measure("contribution", "lime", "random"), "posthoc": measure("contribution", "random")}
    legends = re.findall(r'<polyline style="([^"]+)"[^>]+></svg>&nbsp;(\w+)', "".join(measures_page(results)))
    assert [name for _, name in legends] == ["contribution", "lime", "random", "contribution", "random"]
    assert len(set(legends)) == len({stroke for stroke, _ in legends}) == 3
