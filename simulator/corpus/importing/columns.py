"""Which column of a table, or key of a record, holds what."""

import re
from collections.abc import Mapping, Sequence

from personas.files import InputError
from simulator.corpus.tidying import folded

# Our name for each column, and others it goes by. Of two that a file has, the earlier is taken.
ALIASES = {
    "dialogue": "dialogue_id dialog dialog_id conversation_id conversation conv_id session_id session call_id call",
    "turn": "turn_id turn_index turn_number turn_no",
    "speaker": "role speaker_id participant who",
    "text": "transcript transcription reference ref truth utterance sentence message",
    "acts": "act dialogue_acts dialogue_act dialog_acts dialog_act da act_tag intent",
    "nbest": "n_best hypotheses hyps",
    "hypothesis": "hyp asr asr_text asr_hyp pred_text 1best",
    "score": "scores asr_score logprob log_prob cost",
    "rank": "hyp_rank nbest_rank",
    "audio": "audio_filepath audio_path audio_file wav file_name",
    "start": "start_time",
    "end": "end_time",
    "today": "date",
    "language": "lang",
    "id": "utterance_id utt_id",
}
EVIDENCE = frozenset(("text", "nbest", "hypothesis", "hypothesis1", "audio"))  # a turn needs one of them

_NUMBERED = re.compile(r"(?:(hypothesis|hyp|nbest|asr)|(score|cost))(\d{1,4})")


_ROLES = {
    folded(alias): (role, rank)
    for role, others in ALIASES.items()
    for rank, alias in enumerate([role, *others.split()])
}


def check_roles(columns: Mapping[str, str]) -> None:
    for role in columns:
        if role not in ALIASES and not re.fullmatch(r"(hypothesis|score)\d{1,4}", role):
            raise InputError(f"--column {role}: choose from {', '.join(ALIASES)}, hypothesis1, score1 and so on")


def roles(header: Sequence[str], columns: Mapping[str, str]) -> dict[str, int]:
    """The position of each column that we know, by our name. `columns` are the user's own choices."""
    chosen = {folded(name): role for role, name in columns.items()}
    found: list[tuple[int, int, str]] = []
    for position, name in enumerate(map(folded, header)):
        if name in chosen:
            found.append((-1, position, chosen[name]))
        elif match := _NUMBERED.fullmatch(name):
            found.append((0, position, f"{'hypothesis' if match[1] else 'score'}{int(match[3])}"))
        elif name in _ROLES and _ROLES[name][0] not in columns:
            found.append((_ROLES[name][1], position, _ROLES[name][0]))
    return {role: position for _, position, role in sorted(found, reverse=True)}
