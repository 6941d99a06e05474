"""What feedback concludes about a failed exercise."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnosis:
    # Equal for students who made the same mistake.
    key: str
    # What was observed.
    fact: str
    advice: str = ""
    # The advice only guesses at the cause, so an edit that mends the code is worth looking for.
    is_symptom: bool = False

    @property
    def text(self) -> str:
        return f"{self.fact} {self.advice}".strip()
