"""The registry of decoding methods, and the loading of users' own classes."""

import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from personas.files import InputError

if TYPE_CHECKING:
    from dialogue_manager.context.decoder import Decoder

_CONTEXT = "dialogue_manager.context"

ONE_BEST = "1-best"
METHODS = {
    ONE_BEST: f"{_CONTEXT}.one_best:OneBest",
    "random": f"{_CONTEXT}.random_choice:RandomChoice",
    "strict": f"{_CONTEXT}.strict:Strict",
    "jumping": f"{_CONTEXT}.jumping:Jumping",
    "tree-fsm": f"{_CONTEXT}.hypothesis_tree:TreeTrustingFsm",
    "tree-grammar": f"{_CONTEXT}.hypothesis_tree:TreeTrustingGrammar",
    "lcs": f"{_CONTEXT}.lcs:Lcs",
    "lcs-rich": f"{_CONTEXT}.lcs:RichLcs",
    "sct": f"{_CONTEXT}.sct:TreeAlone",
    "history": f"{_CONTEXT}.integration:HistoryAlone",
    "log-linear": f"{_CONTEXT}.integration:LogLinear",
    "n-best": f"{_CONTEXT}.integration:NBestRescoring",
    "delta-best": f"{_CONTEXT}.integration:DeltaBest",
    "class-bigram": f"{_CONTEXT}.class_bigram:ClassBigramRescoring",
    "plan-gp": f"{_CONTEXT}.plan.genetic:PlanGenetic",
    "plan-net": f"{_CONTEXT}.plan.neural:PlanNeural",
    "plan-tree": f"{_CONTEXT}.plan.trust:PlanTrust",
    "plan-acts": f"{_CONTEXT}.plan.neural:PlanActs",
    "words": f"{_CONTEXT}.classifier:WordsAlone",
    "belief": f"{_CONTEXT}.belief:Belief",
    "lm": "recognition.rescoring.ranker:WithoutContext",
    "context": "recognition.rescoring.ranker:WithContext",
}
BEST_FIRST = ("context", "belief", "lm")  # the default is the first that the model supports


def method_name(given: str) -> str:
    """The registered name, whatever its case and hyphens (`1best`, `Class_Bigram`); any other as it is."""
    bare = given.lower().replace("_", "").replace("-", "")
    return next((name for name in METHODS if name.replace("-", "") == bare), given)


def load_method(name: str) -> type[Decoder]:
    """A method by its registered name, or as `module:Class` or `file.py:Class`."""
    from dialogue_manager.context.decoder import Decoder

    if (name := method_name(name)) not in METHODS and ":" not in name:
        raise InputError(f"no method {name!r}; choose one of {', '.join(METHODS)}, or give your own as file.py:Class")
    found = load_class(METHODS.get(name, name))
    if not issubclass(found, Decoder):
        raise InputError(f"{name}: is not a subclass of {_CONTEXT}.decoder.Decoder")
    if inspect.isabstract(found):
        raise InputError(f"{name}: must define {' and '.join(sorted(found.__abstractmethods__))}")
    return found


def load_class(reference: str) -> type[Any]:
    """The class that `module:Class` or `file.py:Class` names. A module may lie in the working folder."""
    source, _, name = reference.rpartition(":")
    path = Path(source if source.endswith(".py") else f"{source}.py").resolve()
    try:
        if path.is_file():
            key = f"duologue_plugin_{abs(hash((path, path.read_bytes())))}"
            if key not in sys.modules and (spec := importlib.util.spec_from_file_location(key, path)) and spec.loader:
                sys.modules[key] = importlib.util.module_from_spec(spec)
                try:
                    spec.loader.exec_module(sys.modules[key])
                except BaseException:
                    del sys.modules[key]
                    raise
            module = sys.modules[key]
        else:
            module = importlib.import_module(source)
    except (ImportError, SyntaxError, ValueError) as error:
        raise InputError(f"{reference}: cannot be loaded: {error}") from error
    if not isinstance(found := getattr(module, name, None), type):
        raise InputError(f"{reference}: {source} has no class {name!r}")
    return found
