"""import-linter finds circles among siblings. This also finds those through a package's `__init__`."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_any_route():
    graph = grimp.build_graph("foldwise", "foldwise_drawing", "foldwise_gui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a circle raises CycleError, which names it
    assert order.index("foldwise_drawing.printing") < order.index("foldwise.api.sources")
