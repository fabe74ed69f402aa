"""Spells out a follow-up: "e o euro?" is the question before it, about the euro."""

import re
from datetime import date

from advisor.builtin.clauses import EVENT_KINDS, WEAK_MEASURES
from advisor.builtin.scanner import Token, scan
from advisor.language.text import fold
from advisor.settings import MAX_QUESTION_LENGTH

_CONTINUES = re.compile(
    r"^\W*(?:(?:ok|certo|legal|obrigad[oa]|ta)\W+)?(?:e|agora|and|what about)\b"
)
_REFERS_BACK = re.compile(
    r"\b(?:[nd]?iss[oe]|[nd]?(?:ess|aquel)[ea]s?|del[ea]s?|mesm[oa]|tambem|por ?que\W*$)"
)
_ONLY_WHY = re.compile(r"\W*(?:e |mas )?(?:por ?que|pq|qual o motivo)\W*")
_SAME_PERIOD = re.compile(r"\b(?:no|nesse|neste|naquele|do|desse) (?:mesmo )?(?:periodo|dia)\b")
_LEAD_IN = re.compile(r"\b(?:em|n[oa]s?|desde|entre|de|d[oa]s?|ate|durante) $")

Part = tuple[int, int]


def leans_on_history(question: str) -> bool:
    return bool(_CONTINUES.search(fold(question)) or _REFERS_BACK.search(fold(question)))


def spelled_out(question: str, previous: str, today: date) -> str:
    """The question as it stands, unless it only changes a part of the previous one."""
    if _ONLY_WHY.fullmatch(fold(question)):
        return _bounded(f"{previous.rstrip(' ?.!')}? Por quê?", question)
    is_continued = leans_on_history(question)
    text = question
    if same := _SAME_PERIOD.search(fold(question)):
        text = question[: same.start()] + question[same.end() :]
    new, old = _slots(text, today), _slots(previous, today)
    if "rest" in new or "asked" in new:
        # It asks something of its own, and borrows only what it leaves out.
        borrowed = [s for s in ("asset", "time") if s not in new and s in old]
        if not (is_continued and "asked" in new) or "amount" in new:
            return question
        parts = [previous[slice(*part)] for slot in borrowed for part in old[slot]]
        said = text[match.end() :] if (match := _CONTINUES.search(fold(text))) else text
        return _bounded(" ".join([*said.strip(" ?.!,").split(), *parts]) + "?", question)
    # A bare "euro" or "em 2023" continues too; "dólar hoje" stands alone.
    if not new or not (is_continued or len(new) == 1) or ("verb" in new and not is_continued):
        return question
    return _bounded(_replaced(previous, old, text, new), question)


def _replaced(
    previous: str, old: dict[str, list[Part]], text: str, new: dict[str, list[Part]]
) -> str:
    edits: list[tuple[Part, str]] = []
    end = len(previous.rstrip(" ?.!"))
    for slot in ("asset", "time", "event", "amount", "percent", "source"):
        if slot not in new:
            continue
        words = text[new[slot][0][0] : new[slot][-1][1]]
        if slot == "asset" and slot not in old and "amount" in old and "amount" not in new:
            # "US$ 100" and then "e em euros?": the same sum in the other currency.
            part = old["amount"][0]
            digits = re.search(r"\d[\d.,]*(?: ?(?:mil|milh\w+)\b)?", previous[slice(*part)])
            edits.append((part, f"{digits[0] if digits else 1} {words}"))
        elif slot in old:
            first, *others = old[slot]
            edits += [(first, words), *((part, "") for part in others)]
        else:
            edits.append(((end, end), f" {words}"))
    if "event" in new and "time" not in new:
        edits += [(part, "") for part in old.get("time", [])]
    for (start, stop), words in sorted(edits, reverse=True):
        previous = previous[:start] + words + previous[stop:]
    return " ".join(previous.split())


def _slots(question: str, today: date) -> dict[str, list[Part]]:
    """Where each kind of thing stands in a question. Neighbours of a kind make one part."""
    text, slots, last = fold(question), dict[str, list[Part]](), ""
    tokens = scan(question, today)
    has_subject = any(_slot(token, True) == "asset" for token in tokens)
    for token in tokens:
        if not (slot := _slot(token, has_subject)):
            continue
        lead = _LEAD_IN.search(text, 0, token.start) if slot == "time" else None
        start = lead.start() if lead else token.start
        if slot == last:
            start = slots[slot].pop()[0]
        slots.setdefault(slot, []).append((start, token.end))
        last = slot
    return slots


def _slot(token: Token, has_subject: bool) -> str | None:
    match token.kind:
        case "break":
            return None
        case "currency" if token.value.is_counterpart and (
            has_subject or token.value.code == "BRL"
        ):
            return "counterpart"
        case "currency" | "pair":
            return "asset"
        case "span" | "latest":
            return "time"
        case "figure" if token.value.unit:
            return "percent" if token.value.unit == "%" else "amount"
        case "measure":
            return "verb" if token.value in WEAK_MEASURES else "asked"
        case "remark" if token.value == "source":
            return "source"
        case "refusal" if token.value == "unknown_asset":
            return "asset"
        case "official_rate":
            return "asked"
    return "event" if token.kind in EVENT_KINDS else "rest"


def _bounded(spelled: str, question: str) -> str:
    return spelled if len(spelled) <= MAX_QUESTION_LENGTH else question
