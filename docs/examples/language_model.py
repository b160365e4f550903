"""A language model as an agent for any game, on any server that speaks OpenAI's chat API.

Set OPENAI_BASE_URL and OPENAI_API_KEY, and seat it as "language_model.py(model='NAME')"
"""

import asyncio
import re

import openai

from cardhall.agents import Agent
from cardhall.protocol.lines import message_line

# Made while loading, so that all games share the memory and the time that this takes.
completions = openai.AsyncOpenAI(max_retries=5).chat.completions
ATTEMPTS, SPARE_SECONDS = 2, 0.5


class LanguageModel(Agent):
    def __init__(self, model):
        self.model = model

    async def choose(self, view):
        lines = [message_line(move).strip().lower() for move in view.legal_moves]
        chat = [{"role": "user", "content": self.describe(view)}]
        try:
            async with asyncio.timeout(self.seconds_left() - SPARE_SECONDS):
                for _ in range(ATTEMPTS):
                    reply = await completions.create(model=self.model, messages=chat)
                    text = reply.choices[0].message.content or ""
                    self.note(text, calls=1, tokens=reply.usage and reply.usage.total_tokens)
                    if found := last_move_in(text, lines):
                        return found
                    chat.append({"role": "assistant", "content": text})
                    chat.append({"role": "user", "content": f"Say one of: {', '.join(lines)}"})
        except (TimeoutError, openai.RateLimitError, openai.InternalServerError) as error:
            self.note(type(error).__name__)
        self.note(fallbacks=1)
        return self.rng.choice(view.legal_moves)


def last_move_in(text, lines):
    """Models like to think aloud, and to name other moves on the way."""
    found = re.findall(rf"\b({'|'.join(map(re.escape, lines))})\b", text.lower())
    return found[-1] if found else None
