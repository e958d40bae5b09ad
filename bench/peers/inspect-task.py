"""An Inspect task that calls the model, and answers its tool calls, until it has an answer."""

import json
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool


@tool
def search_logs():
    async def execute(query: str):
        """Search the logs.

        Args:
            query: What to look for.
        """
        return "No lines."

    return execute


@task
def bench(tools: bool):
    ids = json.loads(Path("ids.json").read_text())
    return Task(
        dataset=[Sample(id=name, input=f"[{name}]", target="unknown") for name in ids],
        solver=[*([use_tools(search_logs())] if tools else []), generate()],
        scorer=includes(),
    )
