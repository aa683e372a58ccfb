"""The program that a reply means as its answer."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from falsework.core.signature import Signature
from falsework.languages import Language
from falsework.strategies.replies.markup import Piece, pieces
from falsework.text.apply_diff import is_diff

_ALIASES = {"py": "python", "python3": "python", "py3": "python", "c++": "cpp", "cc": "cpp"}
_NOT_PROGRAMS = frozenset(
    "bash sh shell console json jsonl yaml output diff patch pycon markdown md math".split()  # noqa: SIM905
)
_OLD = re.compile(r"\b(original|buggy|old|before|current|wrong|incorrect|faulty|broken)\b", re.I)
_NEW = re.compile(r"\b(fix(ed)?|correct(ed)?|after|new|updated|final|revised|should be)\b", re.I)
_EXAMPLE = re.compile(r"\b(usage|example|to test|alternative(ly)?)\b", re.I)
_STARTS_CODE = re.compile(
    r"\s*(?:(?:async +)?def +\w+ *\(|class +\w+\s*(?:[:({]|$|extends|implements)|@\w"
    r"|import +[\w.]+|from +[\w.]+ +import|#include|#define|using +namespace|package +[\w.]+;"
    r"|template *<|struct +\w+|(?:public|private|static) +\w|(?:for|while|if|try)\b.*[:{]$"
    r"|[A-Za-z_][\w, .\[\]]*(?:: *[\w\[\], ]+)? ?= ?[^=]|[\w.]+\(.*\);?$"
    r"|[\w:<>,*&\[\] ]+ [*&]?\w+\(.*\)\s*(?:const\s*)?\{)"
)
_SENTENCE = re.compile(
    r"(?:[-*] |\d+\. |\*\*|#{2,} )?[A-Z`*][^\s=(]*(?:,? +[^\s=]+){2,}|\*\*|#{2,} |\w+[:.!]$"
)
_LONGEST_ROW = 300
_MOST_DRAFTS = 10
_KEYWORDS = re.compile(r"\s*(?:else|try|finally|except|public|private|protected|default):")


@dataclass(frozen=True)
class _CodeBlock:
    code: str
    lead: str
    """The last line of prose before it."""
    defines: frozenset[str]


def read_proposal(
    reply: str, language: Language, entry: Signature | None, original: str = ""
) -> str | None:
    """Return the reply's unified diff if it holds no other code, and else what `read_code` does."""
    found = pieces(reply)
    diffs = [p for p in found if is_diff(p.text) and language.diagnose(p.text)]
    programs = [p for p in found if p.code and p not in diffs and p.tag not in _NOT_PROGRAMS]
    if diffs and not any(language.definitions(piece.text) for piece in programs):
        return "".join(f"{piece.text}\n" for piece in diffs)
    return read_code(reply, language, entry, original)


def read_code(
    reply: str, language: Language, entry: Signature | None, original: str = ""
) -> str | None:
    """The proposed code, ready for `Language.splice`; None if the reply holds none.

    A reply that was cut off cannot be told by its text, so the caller must check that first.
    """
    found = [piece for piece in pieces(reply) if piece.code or piece.text.strip()]
    if len(found) == 1 and found[0].tag == language.name and _starts_code(found[0].text):
        return _trimmed(found[0].text) + "\n"  # the usual reply: there is nothing to choose from
    blocks = _blocks(found, language)
    if len(blocks) < 2:
        return blocks[0].code + "\n" if blocks else None
    old = _meaning(original, language)
    known = {definition.name for definition in language.definitions(original)}
    texts = {b.code for b in blocks}
    quoted = {code for code in texts if _is_quotation(_meaning(code, language), old)}
    changed = [b for b in blocks if b.code not in quoted]

    def merit(block: _CodeBlock) -> tuple[bool, ...]:
        if entry and entry.kind != "program":
            on_target = entry.name in block.defines
        else:
            on_target = 2 * len(_meaning(block.code, language)) >= len(old)
        relevant = on_target or bool(block.defines & known)
        return (
            relevant and block.code not in quoted,
            relevant,
            bool(block.defines) or entry is None or entry.kind == "program",
            not _OLD.search(block.lead) or bool(_NEW.search(block.lead)),
            on_target,
            _is_sound(block.code, language),
            not _EXAMPLE.search(block.lead) or bool(_NEW.search(block.lead)),
        )

    best = max(reversed(blocks), key=merit)
    return _with_companions(best, changed, known, language) + "\n"


def _meaning(code: str, language: Language) -> list[str]:
    return [token.text for token in language.tokens(textwrap.dedent(code))]


def _is_quotation(part: list[str], whole: list[str]) -> bool:
    """Whether a block repeats the original, or one stretch of it."""
    if not whole or len(part) > len(whole):
        return False
    return "\0".join(part) in "\0".join(whole) and (
        len(part) == len(whole) or part[0] != whole[0] or whole[len(part)] != part[-1]
    )


def _is_sound(code: str, language: Language) -> bool:
    return language.diagnose(code) is None or language.diagnose(textwrap.dedent(code)) is None


def _blocks(found: Sequence[Piece], language: Language) -> list[_CodeBlock]:
    texts: list[tuple[str, str]] = []
    lead = ""
    for piece in found:
        if not piece.code:
            lead = piece.text.strip().rpartition("\n")[2]
            continue
        if _ALIASES.get(piece.tag, piece.tag) not in _NOT_PROGRAMS:
            texts.append((piece.text, lead))
        lead = ""
    texts = [(_trimmed(text), lead) for text, lead in texts]
    if not any(language.definitions(text) for text, _ in texts):
        bare = [_unfenced(piece.text, language) for piece in found if not piece.code]
        texts += [(t, "") for t in bare if t and (not texts or language.definitions(t))]
    blocks = []
    for text, lead in texts:
        code = _trimmed(text)
        defines = frozenset(d.name for d in language.definitions(code))
        if (defines or language.tokens(code)) and not code.lstrip().startswith(">>>"):
            blocks.append(_CodeBlock(code, lead, defines))
    return blocks


def _trimmed(text: str) -> str:
    return re.sub(r"\A\s*\n", "", text).rstrip()


def _starts_code(text: str) -> bool:
    return bool(_STARTS_CODE.match(_ends_of(text)))


def _ends_of(text: str) -> str:
    """The patterns here look at how a row begins and ends, and are slow on all between."""
    half = _LONGEST_ROW // 2
    return text if len(text) <= _LONGEST_ROW else text[:half] + text[-half:]


def _unfenced(text: str, language: Language, drafts: int = _MOST_DRAFTS) -> str | None:
    """The code within prose that has no fence."""
    rows = text.split("\n")
    starts = [i for i, row in enumerate(rows) if _starts_code(row) and not _is_prose(row)]
    if not starts:
        return text if re.match(r"\s*return\b", text) and "\n " in f"\n{text}" else None
    if _is_sound(text, language) and not _is_prose(text.strip().partition("\n")[0]):
        return text
    start = starts[0]
    while start and re.match(r"# |//|/\*|\*/|\s+\S", rows[start - 1]):
        start -= 1
    ends = [i for i in range(starts[0] + 1, len(rows)) if _is_prose(rows[i])] + [len(rows)]
    spans = ["\n".join(rows[start:end]) for end in ends[:20]]
    span = next((span for span in spans if _is_sound(span, language)), spans[0])
    rest = text[len("\n".join(rows[:start])) + len(span) + 1 :]
    later = _unfenced(rest, language, drafts - 1) if drafts else None
    names = {d.name for d in language.definitions(span)}
    if later and names <= {d.name for d in language.definitions(later)}:
        return later
    return span if names or _is_sound(span, language) else None


def _is_prose(row: str) -> bool:
    row = _ends_of(row)
    if _KEYWORDS.match(row) or row.rstrip().endswith((";", "{")):
        return False
    return bool(_SENTENCE.match(row)) and not re.match(r"[\w, ]+(:[\w\[\], ]+)?=[^.]*$", row)


def _with_companions(
    best: _CodeBlock, blocks: Sequence[_CodeBlock], known: set[str], language: Language
) -> str:
    """Join an answer that comes in parts: imports, helpers and other mended functions."""
    chosen, defined = [best], set(best.defines)
    used = {token.text for token in language.tokens(best.code)}
    for block in reversed(blocks):
        if block is best or block.defines & defined or not _is_sound(block.code, language):
            continue
        if _OLD.search(block.lead) and not _NEW.search(block.lead):
            continue
        rows = [row for row in block.code.split("\n") if row.strip()]
        imports = all(re.match(r"import |from \S+ import |#include", row) for row in rows)
        if block.defines & used or block.defines & known or (imports and rows[0] not in best.code):
            chosen.insert(0, block)
            defined |= block.defines
            used |= {token.text for token in language.tokens(block.code)}
    if len(chosen) == 1:
        return best.code
    return "\n\n".join(textwrap.dedent(block.code) for block in chosen)
