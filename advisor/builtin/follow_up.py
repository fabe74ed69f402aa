"""Spells out a follow-up: "e o euro?" is the question before it, about the euro."""

import re
from dataclasses import replace
from datetime import date

from advisor.builtin.clauses import EVENT_KINDS, WEAK_MEASURES
from advisor.builtin.scanner import Token, scan
from advisor.language.currencies import currency_name
from advisor.language.directions import DIRECTION
from advisor.language.periods import ONE_DAY, Span, find_spans, in_year, unit_length
from advisor.language.text import fold
from advisor.settings import MAX_QUESTION_LENGTH

_CONTINUES = re.compile(
    r"^\W*(?:(?:ok|certo|legal|obrigad[oa]|ta)\W+)?(?:e|agora|and|what about)\b"
)
_REFERS_BACK = re.compile(
    r"\b(?:[nd]?iss[oe]|[nd]?(?:ess|aquel)[ea]s?|del[ea]s?|mesm[oa]|tambem|por ?que\W*$)"
)
_ONLY_WHY = re.compile(r"\W*(?:e |mas )?(?:por ?que|pq|qual o motivo)\W*")
_OPENS_A_QUESTION = re.compile(r"\W*(?:qual|quais|what)\b")
_ASKS_MEANING = re.compile(r"\b(?:o que (?:e|sao|significa)|what is a)\b")
_THANKS = re.compile(r"(?:\W|ok|certo|legal|obrigad[oa]|muito|valeu|entendi|otimo|perfeito)*")
_DO_AGAIN = re.compile(r"\b(?:mesma coisa|(?:nao\W+)?quis dizer|na verdade|se fosse|idem)\b")
_SAME_PERIOD = re.compile(
    r"\b(?:(?:no|nesse|neste|naquele|do|desse) (?:mesmo )?(?:periodo|dia)"
    r"|(?:naquel[ea]|(?:n[oa]|ness[ea]) mesm[oa]) (?:ano|mes|semana|trimestre|semestre))\b"
)
_IN_ANOTHER_YEAR = re.compile(
    r"\b(?:[nd]?o )?mesmo (?:periodo|dia|mes|trimestre|semestre) (?:de|do|em|no) "
    r"(?:(?P<year>19[5-9]\d|20\d\d)|ano (?P<back>passado|anterior))\b"
)
_NEIGHBOUR = re.compile(
    r"\b[nd]?o (?P<unit>ano|semestre|trimestre|mes|dia) (?:anterior|(?P<next>seguinte))\W*$"
)
_ASKS_PRICE = re.compile(r"\b(?:cotacao|preco|vale|valia|custa(?:va)?|quanto (?:es)?ta(?:va)?)\b")
_ADDS_ASSET = re.compile(r"\b(?:compar\w+ (?:\w+ )?com|comparad\w+ ao?|e com|inclu[ai]\w*)\b")
_LEAD_IN = re.compile(r"\b(?:em|n[oa]s?|desde|entre|de|d[oa]s?|ate|durante) $")

Part = tuple[int, int]
Slots = dict[str, list[Part]]


def leans_on_history(question: str) -> bool:
    return bool(_CONTINUES.search(fold(question)) or _REFERS_BACK.search(fold(question)))


def read_against(question: str, earlier: list[str], today: date) -> str:
    """Spelled out from the last of the earlier questions that is more than a word of thanks."""
    asked = [each for each in earlier if not _THANKS.fullmatch(fold(each))]
    return spelled_out(question, asked[-1], today) if asked else question


def spelled_out(question: str, previous: str, today: date) -> str:
    """The question as it stands, unless it only changes a part of the previous one."""
    if _ONLY_WHY.fullmatch(fold(question)):
        return _bounded(f"{previous.rstrip(' ?.!')}? Por quê?", question)
    text, again, adds = question, _DO_AGAIN.search(fold(question)), False
    if again:
        text = _with(text, again.span(), "")
    old = _slots(previous, today)
    if "asset" in old and (adding := _ADDS_ASSET.search(fold(text))):
        adds = "asset" not in _slots(text[: adding.end()], today)
    is_continued = leans_on_history(question) or bool(again) or adds
    has_subject = bool({"asset", "amount"} & _slots(text, today).keys())
    if is_continued or not has_subject:
        text = _dated(text, previous, today)
    if same := _SAME_PERIOD.search(fold(text)):
        text = _with(text, same.span(), "")
    new = _slots(text, today)
    if "verb" in new and "amount" not in old and _ASKS_PRICE.search(fold(text)):
        new.setdefault("asked", [])
        # After a year's change, "e a cotação?" asks for today's.
        if "asked" in old and not same:
            new.setdefault("time", [])
    if _is_a_direction(text, today) and new.keys() <= {"asked", "percent"} and "percent" in old:
        return _bounded(_replaced(previous, old, text, new), question)
    if "rest" in new or "asked" in new:
        # It asks something of its own, and borrows only what it leaves out.
        is_bare = not (has_subject or "rest" in new or _ASKS_MEANING.search(fold(text)))
        if not ((is_continued or is_bare) and "asked" in new) or "amount" in new:
            return question
        said = text[match.end() :] if (match := _CONTINUES.search(fold(text))) else text
        words = [*said.strip(" ?.!,").split(), *_borrowed(previous, old, new, today)]
        return _bounded(" ".join(words) + "?", question)
    # A bare "euro" or "em 2023" continues too; "dólar hoje" stands alone.
    is_bare = len(new) == 1 and not ("verb" in new or _OPENS_A_QUESTION.match(fold(text)))
    if not (new and (is_continued or is_bare)):
        return question
    if adds and "asset" in new:
        _, end = old["asset"][-1]
        previous = _with(previous, (end, end), f" e {text[slice(*new.pop('asset')[0])]}")
    elif priced := _priced_in(previous, old, text, today):
        previous = priced
        new = {slot: parts for slot, parts in new.items() if slot != "asset"}
    return _bounded(_replaced(previous, _slots(previous, today), text, new), question)


def _dated(text: str, previous: str, today: date) -> str:
    """Writes out a period that is counted from the previous one: "em abril", "até junho"."""
    if not (before := find_spans(fold(previous), today)):
        return text
    last = before[-1]
    if match := _IN_ANOTHER_YEAR.search(fold(text)):
        year = last.last.year if match["back"] == "anterior" else today.year
        moved = in_year(last, int(match["year"] or year - 1))
        return _with(text, match.span(), _written(moved))
    if match := _NEIGHBOUR.search(fold(text)):
        length = unit_length(match["unit"])
        if last.first + length - ONE_DAY != last.last:
            return text
        first = last.first + length * (1 if match["next"] else -1)
        moved = replace(last, first=first, last=first + length - ONE_DAY)
        return _with(text, match.span(), _written(moved))
    if not (spans := find_spans(fold(text), today)):
        return text
    is_in_one_year = last.first.year == last.last.year and last.grain != "rolling"
    # After "ontem", "em dezembro" is still the last one that has begun.
    has_begun = in_year(spans[-1], last.last.year).first <= today
    if is_in_one_year and has_begun and not any(span.has_year for span in spans):
        text = _with(text, (spans[-1].end, spans[-1].end), f" de {last.last.year}")
    start = spans[0].start
    if fold(text).endswith("ate ", 0, start) and last.first < last.last:
        text = _with(text, (start - 4, start - 4), f"de {last.first:%d/%m/%Y} ")
    return text


def _written(span: Span) -> str:
    first, last = span.first, span.last
    if first == last:
        return f"em {first:%d/%m/%Y}"
    if span.grain != "calendar" or first.day != 1 or (last + ONE_DAY).day != 1:
        return f"entre {first:%d/%m/%Y} e {last:%d/%m/%Y}"
    if first.year == last.year and last.month - first.month in (0, 11):
        return f"em {first:%m/%Y}" if first.month == last.month else f"em {first.year}"
    return f"de {first:%m/%Y} a {last:%m/%Y}"


def _borrowed(previous: str, old: Slots, new: Slots, today: date) -> list[str]:
    """The words of the previous question for what the new one leaves out."""
    words: list[str] = []
    if "asset" not in new and "asset" not in old:
        units = [t.value.unit for t in scan(previous, today) if _slot(t, True) == "amount"]
        words += [unit for unit in units if unit != "BRL"][:1]
    wanted = {"source", *(() if "asset" in new else ("asset", "counterpart"))}
    wanted |= set() if {"time", "event"} & new.keys() else {"event", "time"}
    for slot in ("asset", "counterpart", "event", "time", "source"):
        if slot in wanted and slot not in new:
            lead = "em " * (slot == "counterpart")
            words += [lead + previous[slice(*part)] for part in old.get(slot, [])]
    return words


def _priced_in(previous: str, old: Slots, text: str, today: date) -> str | None:
    """After "e em dólares?", the previous subject is measured in that currency."""
    named = [token for token in scan(text, today) if token.kind in ("currency", "pair")]
    if not (len(named) == 1 and named[0].kind == "currency" and named[0].value.is_counterpart):
        return None
    if "counterpart" in old:
        return _with(previous, old["counterpart"][0], named[0].text)
    if "asset" not in old or "amount" in old:
        return None
    part, code = old["asset"][-1], named[0].value.code
    base, is_pair, _ = previous[slice(*part)].partition("/")
    words = f"{base}/{code}" if is_pair else f"{base} contra {currency_name(code)}"
    return _with(previous, part, words)


def _is_a_direction(text: str, today: date) -> bool:
    measures = [token for token in scan(text, today) if token.kind == "measure"]
    return len(measures) == 1 and bool(DIRECTION.fullmatch(fold(measures[0].text)))


def _with(text: str, part: Part, words: str) -> str:
    return text[: part[0]] + words + text[part[1] :]


def _replaced(previous: str, old: Slots, text: str, new: Slots) -> str:
    edits: list[tuple[Part, str]] = []
    end = len(previous.rstrip(" ?.!"))
    for slot in ("asset", "time", "event", "amount", "percent", "source", "asked"):
        if not new.get(slot):
            continue
        words = text[new[slot][0][0] : new[slot][-1][1]]
        if slot == "asset" and slot not in old and "amount" in old and "amount" not in new:
            # "US$ 100" and then "e o euro?": the same sum in the other currency.
            part = old["amount"][0]
            digits = re.search(r"\d[\d.,]*(?: ?(?:mil|milh\w+)\b)?", previous[slice(*part)])
            edits.append((part, f"{digits[0] if digits else 1} {words}"))
        elif slot == "asked" and slot in old:
            edits.append((old[slot][0], words))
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


def _slots(question: str, today: date) -> Slots:
    """Where each kind of thing stands in a question. Neighbours of a kind make one part."""
    text, slots, last = fold(question), Slots(), ""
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
        case "currency" | "pair" | "official_rate":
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
    return "event" if token.kind in EVENT_KINDS else "rest"


def _bounded(spelled: str, question: str) -> str:
    return spelled if len(spelled) <= MAX_QUESTION_LENGTH else question
