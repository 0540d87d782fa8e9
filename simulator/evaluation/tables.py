"""An evaluation as tables of text, which the terminal and the report both show. A new section is one function here."""

from collections.abc import Iterator, Sequence

import msgspec

from simulator.evaluation.ambiguity import Ambiguity
from simulator.evaluation.bootstrap import Estimate
from simulator.evaluation.breakdown import SNR_STEP
from simulator.evaluation.closed_loop import MEASURES
from simulator.evaluation.result import Evaluation, featured
from simulator.evaluation.scores import WITH_CONTEXT, WITHOUT_CONTEXT, ActScores, Ladder, Step
from simulator.methods import ONE_BEST

MISSING = "n/a"
CONFUSIONS_LISTED = 10


class Cell(msgspec.Struct, frozen=True):
    """A figure, and what is shown smaller beside it."""

    text: str
    aside: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.aside}".rstrip()


Rows = list[list[Cell | str]]


class Table(msgspec.Struct, frozen=True):
    """The first column names the rows."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""

    def trimmed(self) -> Table:
        """Without the columns that have no figure at all."""
        kept = [n for n in range(len(self.header)) if not n or {str(row[n]) for row in self.rows} - {"", MISSING}]
        return Table(
            self.title, [self.header[n] for n in kept], [[row[n] for n in kept] for row in self.rows], self.caption
        )


def percent(value: Estimate | float | None) -> str:
    return MISSING if value is None else f"{value.value if isinstance(value, Estimate) else value:.1%}"


def interval(estimate: Estimate | None, scale: float = 100, sign: str = "", unit: str = "%") -> Cell:
    if estimate is None:
        return Cell(MISSING)
    text = f"{scale * estimate.value:{sign}.1f}{unit}"
    if estimate.low is None or estimate.high is None:
        return Cell(text)
    return Cell(text, f"[{scale * estimate.low:.1f}, {scale * estimate.high:.1f}]")


def counted(estimate: Estimate | None) -> Cell:
    return Cell(MISSING) if estimate is None else Cell(f"{estimate.count:,}", f"({estimate.value:.1%})")


def p_value(value: float | None) -> str:
    return MISSING if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def summary(result: Evaluation) -> str:
    contents = result.contents
    kinds = [(contents.dialogues, "dialogues"), (contents.spoken, "spoken turns"), (contents.typed, "typed turns")]
    return ", ".join(f"{count:,} {name[:-1] if count == 1 else name}" for count, name in kinds if count)


def findings(ladder: Ladder) -> Iterator[str]:
    """The ladder's steps, in words."""
    if step := ladder.overall:
        yield _finding("Language model and context together make", step, "the 1-best")
    elif step := ladder.language_model:
        yield _finding("The language model makes", step, "the 1-best")
    if step := ladder.context:
        yield _finding("Context's own step:", step, "the language model alone")


def _finding(subject: str, step: Step, base: str) -> str:
    if step.sentence_errors is None:
        return f"There is no step to measure from {base}, which made no sentence error."
    test = p_value(step.p_value)
    test = f"p < {test[1:]}" if test.startswith("<") else f"p = {test}"
    change, limits = _change(step.sentence_errors)
    text = f"{subject} {change} sentence errors than {base} ({limits}; {test})"
    if step.critical_errors:
        change, limits = _change(step.critical_errors)
        text += f", and {change} critical errors ({limits})"
    return f"{text}."


def _change(fall: Estimate) -> tuple[str, str]:
    sign, word = (1, "fewer") if fall.value >= 0 else (-1, "more")
    if fall.low is None or fall.high is None:
        return f"{abs(fall.value):.1%} {word}", "no interval"
    low, high = sorted([sign * fall.low, sign * fall.high])
    return f"{abs(fall.value):.1%} {word}", f"95% interval {low + 0.0:.1%} to {high + 0.0:.1%}"


def ladder_tables(result: Evaluation) -> Iterator[Table]:
    if result.ladder:
        rows: Rows = []
        for rung in result.ladder.rungs:
            changes = ["", ""] if rung.method in (ONE_BEST, None) else [counted(rung.fixed), counted(rung.broken)]
            critical = percent(rung.critical) if rung.method else ""
            rows.append([rung.name, interval(rung.ser), percent(rung.wer), critical, *changes])
        caption = "In brackets, 95% intervals."
        if result.ladder.language_model or result.ladder.overall:
            caption += " Fixed: of the 1-best's wrong turns. Broken: of its right ones."
        yield Table("The ladder", ["", "SER", "WER", "Critical", "Fixed", "Broken"], rows, caption).trimmed()


def method_tables(result: Evaluation) -> Iterator[Table]:
    if not result.ladder or set(result.methods) == {ONE_BEST}:
        return
    header = ["Method", "SER", "WER", "Critical", "Non-critical", "Fixed", "Broken", "p", "Acts", "Slots"]
    rows: Rows = []
    for name, each in result.methods.items():
        step = each.against_one_best
        fixed = f"{each.fixed.count:,}" if each.fixed else MISSING
        changes: list[Cell | str] = [fixed, counted(each.broken), p_value(step.p_value)] if step else ["", "", ""]
        errors = [percent(rate) for rate in (each.wer, each.critical, each.non_critical)]
        rows.append([name, interval(each.ser), *errors, *changes, _accuracy(each.acts), percent(each.slot_accuracy)])
    caption = "p: the paired test of sentence errors against the 1-best."
    if any(each.acts for each in result.methods.values()):
        caption = f"Acts and slots are accuracies. {caption}"
    yield Table("Every method, with its own history", header, rows, caption).trimmed()


def _accuracy(acts: ActScores | None) -> str:
    return percent(acts.accuracy if acts else None)


def act_tables(result: Evaluation) -> Iterator[Table]:
    scored = {name: (each, each.acts) for name, each in result.methods.items() if each.acts}
    if not scored or not result.acts:
        return
    coarse = any(acts.clusters for _, acts in scored.values())

    def cells(acts: ActScores) -> list[str]:
        return [percent(each) for each in [acts.test_1, acts.test_2, *([acts.irst_acts, acts.clusters] * coarse)]]

    rows: Rows = []
    for name, (each, acts) in scored.items():
        true = _accuracy(each.acts_with_true_history)
        test = "" if name == ONE_BEST else p_value(each.act_p_value)
        rows.append([name, interval(acts.accuracy), test, *cells(acts), true])
    header = ["Method", "Own history", "p", "Test 1", "Test 2", *["18 acts", "7 clusters"] * coarse, "True history"]
    caption = (
        "Test 1: utterances with several possible acts. Test 2: with any. p: paired, against the 1-best. "
        "Only the last column is told the true history, which no listener has."
    )
    yield Table("Act accuracy", header, rows, caption)


def calibration_tables(result: Evaluation) -> Iterator[Table]:
    rows = [
        [name, f"{each.error:.3f}", percent(result.methods[name].meaning_accuracy)]
        for name, each in result.calibration.items()
    ]
    if rows:
        caption = "ECE: the mean gap between confidence and the share of right meanings, over ten bins."
        yield Table("Calibration", ["Method", "ECE", "Meaning right"], rows, caption)


def confusion_tables(result: Evaluation) -> Iterator[Table]:
    if result.acts and result.acts.confusions:
        method = featured(list(result.acts.confusions))
        for name, table in result.acts.confusions[method].items():
            wrong = [(n, true, heard) for true, row in table.items() for heard, n in row.items() if heard != true]
            rows = [
                [f"{true} → {heard}", f"{count:,}", percent(count / sum(table[true].values()))]
                for count, true, heard in sorted(wrong, key=lambda each: -each[0])[:CONFUSIONS_LISTED]
            ]
            if rows and name != "irst_acts":
                yield Table(f"Commonest confusions of {name}: {method}", ["True → heard", "Count", "Of true"], rows)


def analysis_tables(result: Evaluation) -> Iterator[Table]:
    if result.acts and result.acts.perplexity:
        rows = [[name, f"{value:.2f}"] for name, value in result.acts.perplexity.items()]
        yield Table("Perplexity of the true turns", ["Model", "Perplexity"], rows)
    if result.acts and (patterns := result.acts.patterns):
        lengths = range(1, patterns[-1].length + 1)
        rows = [
            [f"{row.length} turns", str(row.abnormal), *[str(row.by_shortest.get(n, "")) for n in lengths]]
            for row in patterns
        ]
        caption = "Rows of turn types that the 1-best gives and the truth never does, by their shortest abnormal part."
        yield Table("Abnormal turn patterns", ["Length", "Patterns", *[f"Part of {n}" for n in lengths]], rows, caption)


def rung_methods(result: Evaluation) -> list[str]:
    """The ladder's methods that were run, with the featured one last."""
    names = [ONE_BEST, WITHOUT_CONTEXT, featured(list(result.methods))]
    return list(dict.fromkeys(filter(result.methods.__contains__, names)))


def group_tables(result: Evaluation, fields: Sequence[str]) -> Iterator[Table]:
    shown = rung_methods(result)
    main = shown[-1]
    caption = f"Fewer: the share of the 1-best's sentence errors that {main} takes away, net."
    for field in filter(result.by.__contains__, fields):
        rows: Rows = []
        for group in result.by[field]:
            name = f"{group.value} to {group.value + SNR_STEP} dB" if isinstance(group.value, int) else group.value
            scores = [group.methods[method] for method in shown]
            cells: list[Cell | str] = [percent(each.ser if result.ladder else each.act_accuracy) for each in scores]
            rows.append([name, f"{group.turns:,}", *cells])
            if result.ladder:
                rows[-1].append(interval(group.methods[main].fewer_sentence_errors))
        header = [field.upper() if field == "snr" else field.capitalize(), "Turns", *shown]
        if result.ladder:
            yield Table(f"Sentence error by {field}", [*header, "Fewer"], rows, caption)
        else:
            yield Table(f"Act accuracy by {field}", header, rows)


def cumulative_tables(result: Evaluation) -> Iterator[Table]:
    if not (found := result.cumulative_error):
        return
    header, methods = ["Method", *[f"{rate:.0%}" for rate in found.rates]], found.methods.items()
    caption = (
        f"Act accuracy on the true words of {found.dialogues:,} dialogues, by the share of turns that are lost or "
        "come after an unexpected or an out-of-domain one."
    )
    own: Rows = [[name, *[interval(each.own_history) for each in row]] for name, row in methods]
    yield Table("Cumulative error, with own history", header, own, caption)
    true: Rows = [[name, *[interval(each.true_history) for each in row]] for name, row in methods]
    yield Table("Cumulative error, with true history", header, true)
    paired = [(name, [each.against_belief for each in row]) for name, row in methods if row[0].against_belief]
    gains: Rows = [[name, *[interval(each, sign="+", unit="") for each in row]] for name, row in paired]
    if gains:
        caption = "Paired, with own history. An interval wholly above 0 means that the method beats belief."
        yield Table("Cumulative error, points above belief", header, gains, caption)


def ambiguity_table(found: Ambiguity) -> Table:
    rows: Rows = []
    for name, each in found.methods.items():
        gain = [interval(each.gain, sign="+", unit=""), p_value(each.p_value)] if each.gain else ["", ""]
        tests = [interval(each.without_error), interval(each.with_error)]
        rows.append([name, percent(each.training), *tests, *gain, percent(each.all_turns)])
    caption = (
        f"Acts and slots all right, in the {found.ambiguous:,} turns of {found.dialogues:,} dialogues that have "
        "several readings, one of them right. CE: cumulative error. Gain: paired points with CE, over the parser "
        "alone or, for `ordinary +`, over the ordinary parser, which knows the turn being answered."
    )
    header = ["Method", "Training", "Without CE", "With CE", "Gain", "p", "All turns, CE"]
    return Table("Disambiguation", header, rows, caption)


def closed_loop_tables(result: Evaluation) -> Iterator[Table]:
    if not (found := result.closed_loop):
        return

    def cell(measure: str, estimate: Estimate | None, sign: str = "") -> Cell:
        return interval(estimate, 1 if measure == "turns" else 100, sign, "" if sign or measure == "turns" else "%")

    rows: Rows = [
        [name, *[cell(measure, each[measure].mean) for measure in MEASURES], ""] for name, each in found.methods.items()
    ]
    last = found.methods[WITH_CONTEXT]
    for base, test in last["success"].p_values.items():
        changes = [cell(name, each.differences[base], "+") for name, each in last.items()]
        rows.append([f"{WITH_CONTEXT} less {base}", *changes, p_value(test)])
    caption = (
        f"The same {found.dialogues:,} pairs of personas. Missed: no appointment, though one was possible. "
        "Success: neither wrong nor missed. p: the paired test of success."
    )
    yield Table("Closed loop", ["Listener", "Success", "Wrong", "Missed", "Turns", "p"], rows, caption)
