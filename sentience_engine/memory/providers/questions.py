"""What a language model is asked. Each class is the answer's schema, and its docstring is the instruction."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict


class Answer(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class Digest(Answer):
    """Summarise this record of a developer's problem for someone who meets it again.
    State the problem in one sentence, with its error message. List each approach that failed.
    Give the solution only if the record shows one, otherwise null. Add lessons that the record supports.
    Use only facts from the record."""

    problem: str
    failed_approaches: list[str]
    solution: str | None
    lessons: list[str]


class Relevance(Answer):
    """A developer is stuck. Give the number of the past experience that is about the same fault,
    or 0 if none is. The same tool with a different fault does not count."""

    number: int


class SameProblem(Answer):
    """Are these two records about the same fault? The same tool with a different fault does not count."""

    same_problem: bool


class BetterFix(Answer):
    """Two records solve one problem differently. Is the new solution better than the old?
    A fix of the root cause is better than a workaround."""

    new_is_better: bool


class Analysis(Answer):
    """These are problems that one developer struggled with. In a few short paragraphs of plain text, say which kinds
    recur, where the developer seems weakest, and what habit would prevent the most of them."""

    analysis: str
