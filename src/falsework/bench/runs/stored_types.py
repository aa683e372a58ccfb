"""The stored form of each type that a record borrows from the rest of Falsework.

These classes are the format. Each names its fields itself and converts both ways, so a change to
the borrowed type cannot change what is written, or stop an old file from opening.
"""

from dataclasses import dataclass
from typing import Any, Literal, Self

from falsework.core.attempt import Reference
from falsework.core.result import Step
from falsework.core.task import Program
from falsework.core.usage import Usage
from falsework.models import Message, Reply, Request


@dataclass(frozen=True)
class StoredUsage:
    requests: int
    input_tokens: int
    output_tokens: int
    model_seconds: float
    cost: float | None

    @classmethod
    def of(cls, usage: Usage) -> Self:
        return cls(
            usage.requests, usage.input_tokens, usage.output_tokens, usage.model_seconds, usage.cost
        )

    def restored(self) -> Usage:
        return Usage(
            requests=self.requests,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            model_seconds=self.model_seconds,
            cost=self.cost,
        )


@dataclass(frozen=True)
class StoredStep:
    name: str
    ran: bool
    summary: str
    output: str

    @classmethod
    def of(cls, step: Step) -> Self:
        return cls(step.name, step.ran, step.summary, step.output)

    def restored(self) -> Step:
        return Step(name=self.name, ran=self.ran, summary=self.summary, output=self.output)


@dataclass(frozen=True)
class StoredProgram:
    code: str
    language: str

    @classmethod
    def of(cls, program: Program) -> Self:
        return cls(program.code, program.language)

    def restored(self) -> Program:
        return Program(code=self.code, language=self.language)


@dataclass(frozen=True)
class StoredReference:
    program: StoredProgram
    supplied: bool
    blind: bool

    @classmethod
    def of(cls, reference: Reference) -> Self:
        return cls(StoredProgram.of(reference.program), reference.supplied, reference.blind)

    def restored(self) -> Reference:
        return Reference(program=self.program.restored(), supplied=self.supplied, blind=self.blind)


@dataclass(frozen=True)
class StoredMessage:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class StoredRequest:
    messages: tuple[StoredMessage, ...]
    step: str
    temperature: float
    seed: int
    prefill: str
    stop: tuple[str, ...]
    grammar: str | None
    expected_tokens: int
    max_tokens: int | None
    draws: int = 1

    @classmethod
    def of(cls, request: Request) -> Self:
        return cls(
            messages=tuple(StoredMessage(each.role, each.content) for each in request.messages),
            step=request.step,
            temperature=request.temperature,
            seed=request.seed,
            prefill=request.prefill,
            stop=request.stop,
            grammar=request.grammar,
            expected_tokens=request.expected_tokens,
            max_tokens=request.max_tokens,
            draws=request.draws,
        )

    def restored(self) -> Request:
        return Request(
            messages=tuple(Message(each.role, each.content) for each in self.messages),
            step=self.step,
            temperature=self.temperature,
            seed=self.seed,
            prefill=self.prefill,
            stop=self.stop,
            grammar=self.grammar,
            expected_tokens=self.expected_tokens,
            max_tokens=self.max_tokens,
            draws=self.draws,
        )


@dataclass(frozen=True)
class StoredReply:
    text: str
    cut_off: bool
    usage: StoredUsage

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls(reply.text, reply.cut_off, StoredUsage.of(reply.usage))

    def restored(self) -> Reply:
        return Reply(text=self.text, cut_off=self.cut_off, usage=self.usage.restored())


STORED_FORMS: dict[type, Any] = {
    Usage: StoredUsage,
    Step: StoredStep,
    Program: StoredProgram,
    Reference: StoredReference,
    Request: StoredRequest,
    Reply: StoredReply,
}
