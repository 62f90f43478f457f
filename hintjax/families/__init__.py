"""The kinds of model. No code outside this package asks which one it has.

To add one, write a file with a subclass of `Family`, and name it in `_FAMILIES`.
"""

import pkgutil
from collections.abc import Mapping

from ml_collections import ConfigDict

from hintjax.encoders.frozen.group import Encoders
from hintjax.errors import InputError
from hintjax.families.protocol import Family
from hintjax.files import Blob

_FAMILIES = {
    "hint": "hint.family:HintFamily",
    "cnn": "baselines:CnnFamily",
    "lstm": "baselines:LstmFamily",
    "lstm_attention": "baselines:LstmAttentionFamily",
    "han": "baselines:HanFamily",
    "scholar": "scholar:ScholarFamily",
    "bert": "baselines:BertFamily",
    "linear": "linear:LinearFamily",
}
_MASKED = {
    "cnn": "baselines:MaskedCnnFamily",
    "lstm": "baselines:MaskedLstmFamily",
    "bert": "baselines:MaskedBertFamily",
}


def family_of(config: ConfigDict, files: Mapping[str, Blob] | None = None) -> type[Family]:
    """`files` are a stored model's, which show whether it is from before sentences were cut into clauses."""
    name = config.model.name
    if name not in _FAMILIES:
        raise InputError(f"model.name must be {' or '.join(_FAMILIES)}, not {name!r}.")
    if config.model.encoder != "lstm" and name != "hint":
        raise InputError(
            f"model.encoder is HINT's, and model.name is {name}. A baseline goes with --config=lstm, or "
            "--config=PRESET:lstm; for plain BERT, name bert."
        )
    places = _FAMILIES if config.model.mask == "none" else _MASKED
    if name not in places:
        raise InputError(f"model.mask goes with model.name cnn, lstm or bert, not {name}.")
    place = "pretrained.family:PretrainedFamily" if config.model.encoder == "frozen" else places[name]
    if config.model.encoder == "frozen" and files and not Encoders.from_files(files).cuts:
        place = "pretrained.format_2.family:SentenceGraphFamily"
    return pkgutil.resolve_name(f"{__name__}.{place}")
