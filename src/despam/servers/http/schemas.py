"""What the API answers."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from despam.message import Message as ParsedMessage
from despam.verdict import Label, VerdictLabel


class Verdict(BaseModel):
    label: VerdictLabel
    probability: float = Field(description="That the message is spam.")
    confidence: float = Field(description="The greater of probability and 1 - probability.")
    score: float = Field(description="The log-odds of spam.")
    rule: str | None = Field(None, description="The allow or block rule that set the label.")


class Verdicts(BaseModel):
    verdicts: list[Verdict]


class Message(BaseModel):
    """A message as the filter reads it. HTML has become plain text."""

    is_mail: bool
    sender: str
    subject: str
    text: str

    @classmethod
    def of(cls, message: ParsedMessage) -> Self:
        name, address = message.sender_name, message.sender
        sender = f"{name} <{address}>" if name and address else name or address
        return cls(
            is_mail=message.is_mail, sender=sender, subject=message.subject, text=message.text
        )


class Clue(BaseModel):
    field: str = Field(description="text, subject, header or signal.")
    text: str
    weight: float = Field(description="Its push toward spam (+) or ham (-), in log-odds.")


class Explanation(Verdict):
    spam_clues: list[Clue]
    ham_clues: list[Clue]
    message: Message


class Learned(BaseModel):
    spam: int
    ham: int
    relabelled: int
    known: int = Field(description="Taught before, or given twice.")
    dropped: int = Field(description="To stay within the store's limit.")


class Forgotten(BaseModel):
    forgotten: int


class Example(BaseModel):
    id: str
    label: Label
    learned_at: datetime
    is_correction: bool
    message: Message


class Examples(BaseModel):
    examples: list[Example]


class Status(BaseModel):
    user: str | None
    spam: int
    ham: int
    corrections: int
    rules: int
    limit: int
    model: str | None = Field(description="The model file that is served. It cannot learn.")


class Word(BaseModel):
    word: str
    spam: int = Field(description="Spam examples that have it.")
    ham: int


class Words(BaseModel):
    spam: list[Word]
    ham: list[Word]
