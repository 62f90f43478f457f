"""Plain dictionaries and lists that also draw themselves in a notebook."""

from typing import Any, cast

from hintjax.analysis.explanations import Explained
from hintjax.analysis.records import Topic
from hintjax.report.page.render import render
from hintjax.report.page.views import document_view
from hintjax.text.masking import masked_all

_SHOWN = 20


class Explanation(dict[str, Any]):
    """One document's explanation. docs/python.md describes its fields."""

    def __init__(self, record: Any = (), topics: list[Topic] | None = None) -> None:
        super().__init__(record)
        self._topics = topics

    def _repr_html_(self) -> str:
        return Explanations([self])._repr_html_()


class Explanations(list[Explanation]):
    def _repr_html_(self) -> str:
        documents = [document_view(cast(Explained, one), one._topics) for one in self[:_SHOWN]]
        sizes = [abs(sentence.value or 0) for document in documents for sentence in document["sentences"]]
        scale = max(sizes, default=0) or 1
        return "".join(render("notebook.html", documents=documents, total=len(self), scale=scale, topics=None))


class TopicList(list[Topic]):
    def _repr_html_(self) -> str:
        return "".join(render("notebook.html", documents=[], total=0, topics=masked_all(list(self))))
