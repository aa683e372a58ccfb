"""The Scaffold Stream (S1-S3): cases, a reference and its explanation, from the description."""

from dataclasses import dataclass, replace

from falsework.core.attempt import Suggestions
from falsework.core.signature import Signature
from falsework.core.task import Program, Spec
from falsework.core.values import show
from falsework.events import Finished, Started, emit
from falsework.languages import language_named
from falsework.models import Model, Reply, Request
from falsework.strategies.ask import for_code, problem_of, request
from falsework.strategies.prompts import prompt
from falsework.strategies.replies import read_code, read_prose, read_sections
from falsework.strategies.suggested_inputs import read_cases, shape_of
from falsework.text.fences import fenced

_SECTIONS = ("Reference", "Explanation", "Cases", "Generator")
_FIRST = "Prefer what is plainly correct to what is fast."
_SECOND = "Use brute force that follows the description word for word, however slow."
# A small model spends half of its words on a docstring and on showing how to call the function.
_NO_DOCSTRING = r"""root ::= "\n" " "+ [^ "'\n] [^\x00]*"""
_DEMONSTRATIONS = ("\n# Example", "\n# Test", "\n# Usage", "\n# Driver")
_BRIEF_TOKENS = 280
_FULL_TOKENS = 1500


@dataclass(frozen=True)
class Scaffold:
    reference: Program | None = None
    explanation: str = ""
    suggestions: Suggestions = Suggestions()


async def build_scaffold(spec: Spec, language: str, model: Model, *, brief: bool) -> Scaffold:
    """`brief` asks for the reference alone, for a model whose every word takes long."""
    if spec.signature is None or not spec.description.strip():
        return Scaffold()
    emit(Started("S2", "Writing a reference without sight of the code"))
    asked = _request(spec, spec.signature, language, _FIRST, brief)
    scaffold = _read(await model.answer(asked), spec.signature, language)
    _report(scaffold)
    return scaffold


async def second_reference(spec: Spec, language: str, model: Model, *, brief: bool) -> Scaffold:
    """Another blind solution, pushed away from the first so that it is a second opinion."""
    if spec.signature is None or not spec.description.strip():
        return Scaffold()
    emit(Started("S2", "Writing a second reference, to settle a disagreement"))
    asked = replace(_request(spec, spec.signature, language, _SECOND, brief), temperature=0.6)
    scaffold = _read(await model.answer(asked), spec.signature, language)
    code = scaffold.reference.code if scaffold.reference else ""
    emit(Finished("S2", "Wrote a second reference" if code else "No second reference came", code))
    return scaffold


def _request(spec: Spec, entry: Signature, language: str, approach: str, brief: bool) -> Request:
    if brief:
        approach = "" if approach == _FIRST else approach
        text = prompt("scaffold_brief", problem=problem_of(spec, brief=True), approach=approach)
        beginning = entry.stub.rstrip().removesuffix("...").rstrip() if _opens(entry) else ""
        if entry.kind == "program":
            text += " It reads stdin and writes to stdout."
        elif entry.stub and not beginning:
            text += f"\n{fenced(entry.stub, language)}"
        asked = for_code(request("S2", language, text), language, "", beginning=beginning)
        grammar = _NO_DOCSTRING if beginning.endswith(":") else None
        stop = (*asked.stop, *_DEMONSTRATIONS)
        return replace(asked, expected_tokens=_BRIEF_TOKENS, stop=stop, grammar=grammar)
    text = prompt(
        "scaffold",
        problem=problem_of(spec),
        approach=approach,
        stub=fenced(entry.stub, language)
        if entry.kind != "program"
        else "read stdin, and write to stdout.",
        args=shape_of(entry),
    )
    return replace(request("S2", language, text), expected_tokens=_FULL_TOKENS)


def _opens(entry: Signature) -> bool:
    """Whether the stub is a header that a body can follow directly."""
    return entry.kind == "function" and not entry.stub.rstrip().endswith(("}", ";"))


def _read(reply: Reply, entry: Signature, language: str) -> Scaffold:
    if reply.cut_off:
        return Scaffold()
    sections = read_sections(reply.text, _SECTIONS)
    code = read_code(sections.get("Reference", reply.text), language_named(language), entry)
    generator = read_code(sections.get("Generator", ""), language_named("python"), None)
    return Scaffold(
        Program(code, language) if code else None,
        read_prose(sections.get("Explanation", "")),
        Suggestions(
            read_cases(sections.get("Cases", ""), entry), Program(generator) if generator else None
        ),
    )


def _report(scaffold: Scaffold) -> None:
    cases, generator = scaffold.suggestions.cases, scaffold.suggestions.generator
    if cases or generator:
        written = [show(list(args)) for args in cases] + ([generator.code] if generator else [])
        text = f"Wrote {len(cases)} cases" + (" and an input generator" if generator else "")
        emit(Finished("S1", text, "\n".join(written)))
    if scaffold.reference:
        emit(Finished("S2", "Wrote a reference without sight of the code", scaffold.reference.code))
    else:
        emit(Finished("S2", "The reply held no whole reference"))
    if scaffold.explanation:
        emit(Finished("S3", "Explained the reference", scaffold.explanation))
