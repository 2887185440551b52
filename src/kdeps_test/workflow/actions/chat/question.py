"""All that one request to a model is made from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.workflow.actions.chat.backends import Backend
from kdeps_test.workflow.actions.chat.messages import Message
from kdeps_test.workflow.actions.chat.spec import Chat, Tool
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime


@frozen
class Question:
    chat: Chat  # for its settings; its texts are evaluated into the fields below
    location: Location
    workflow: Workflow
    runtime: Runtime
    backend: Backend
    model: str
    messages: list[Message]  # each tool round adds to them
    guidance: str  # the system message among them that the engine added by itself
    tools: Sequence[Tool] = ()
    deadline: float = math.inf  # when the run is cancelled, on the runtime's monotonic clock
    purpose: Literal["workflow", "judge"] = "workflow"

    @property
    def uniform(self) -> bool:
        """Whether it is asked as after v2.15: no stream, sampling settings, and one output for all backends."""
        return self.workflow.edition.uniform_chat

    @property
    def streams(self) -> bool:
        asked = self.chat.streaming or self.runtime.environ.get("KDEPS_CHAT_STREAMING") == "true"
        return asked and not self.uniform

    @property
    def protocol(self) -> str:
        """After v2.15, Ollama is spoken to in its own protocol only for the options that need it."""
        chat = self.chat
        needs_own = chat.ollama_think or chat.ollama_keep_alive or chat.ollama_pull_model
        if self.backend.protocol == "ollama" and self.uniform and not needs_own:
            return "openai"
        return self.backend.protocol

    @property
    def seconds_left(self) -> float:
        return self.deadline - self.runtime.clock.monotonic()
