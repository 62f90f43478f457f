"""The package's messages, without the command line's flags: in the app, the remedy is a field on the page."""

import re

_FIELDS = {  # what each flag is called, and what to do in its place
    "text_column": ("the open question", "Choose the open questions yourself."),
    "label_column": ("the score", "Choose which column is the score."),
    "id_column": ("the id", "Choose which column is the id."),
    "target": ("the kind of score", "You can choose another kind of score."),
    "order": ("the order of the scale", "You can choose which end of the scale is good."),
    "dates": ("the order of day and month", "Choose whether the day or the month comes first."),
    "sheet": ("the sheet", "You can choose the sheet."),
    "encoding": ("the encoding", "If letters look wrong, save the file from Excel as a workbook or as CSV UTF-8."),
    "merge": ("a merge", "Choose another name, or merge the two."),
    "workdir": ("the folder", "Try again in a moment."),
    "overwrite": ("a new run", "Start a new analysis of the file."),
    "before": ("the first side", ""),
    "after": ("the second side", ""),
    "by": ("the column", ""),
    "data": ("the file", ""),
    "label_separator": ("the separator", ""),
    "new_topics": ("new topics", ""),
    "config": ("a limit", ""),
}
_QUOTED = r"""(?<!\w)(?:'[^'\n]*'|"[^"\n]*")(?!\w)"""  # the user's own words, which may look like anything
_FLAG = re.compile(rf"{_QUOTED}|--({'|'.join(_FIELDS)})\b(?:[.\w]*=\S*[^\s.,:]|(?:\.\w+)*)|(`[^`]+`)")
_SENTENCE = re.compile(rf"(?:{_QUOTED}|[^.\n]|\.(?=\S))+\.?|\n")


def plain(message: str) -> str:
    """The first sentence names the cause, so it stays, with a flag in words. A later one gives way to the field."""
    sentences: list[str] = []
    for sentence in _SENTENCE.findall(message):
        flags = [found[1] for found in _FLAG.finditer(sentence) if found[1] or found[2]]
        if flags and sentences:
            sentence = f" {_FIELDS[flags[0]][1]}" if flags[0] else ""
        elif flags:
            sentence = _FLAG.sub(_in_words, re.sub(r", as in --.*", ".", sentence))
            sentence = sentence[0].upper() + sentence[1:]
        sentences.append(sentence)
    return "".join(sentences).strip()


def _in_words(found: re.Match[str]) -> str:
    return _FIELDS[found[1]][0] if found[1] else found[0].strip("`")
