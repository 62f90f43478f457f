"""Plain dictionaries and lists that also draw themselves in a notebook."""

from typing import Any

from hintjax.report.pages import render
from hintjax.report.views import document_view

_SHOWN = 20


class Explanation(dict[str, Any]):
    """One document's explanation. docs/explanations.md describes its fields."""

    def __init__(self, record: Any = (), topics: list[dict[str, Any]] | None = None) -> None:
        super().__init__(record)
        self._topics = topics

    def _repr_html_(self) -> str:
        return Explanations([self])._repr_html_()


class Explanations(list[Explanation]):
    def _repr_html_(self) -> str:
        documents = [document_view(one, one._topics) for one in self[:_SHOWN]]
        return "".join(render("notebook.html", documents=documents, total=len(self), topics=None))


class TopicList(list[dict[str, Any]]):
    def _repr_html_(self) -> str:
        return "".join(render("notebook.html", documents=None, topics=self))
