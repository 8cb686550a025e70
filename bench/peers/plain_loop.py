"""The loop of the tutorials, on the mcp and ollama packages: plain_loop.py CONFIG MODEL PROMPT"""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import ollama
from mcp import ClientSession, StdioServerParameters, stdio_client

MAX_STEPS = 4
# Ollama's default context of 4,096 would cut a long tool list.
OPTIONS = {"temperature": 0, "num_ctx": 8192, "num_predict": 256}


async def result_of(session: ClientSession | None, name: str, arguments: dict) -> str:
    if session is None:
        return f"Unknown tool: {name}"
    result = await session.call_tool(name, arguments)
    return "\n".join(part.text for part in result.content if part.type == "text")


async def main(config: str, model: str, prompt: str) -> None:
    owners: dict[str, ClientSession] = {}
    tools: list[dict] = []
    async with AsyncExitStack() as stack:
        for entry in json.loads(Path(config).read_text())["mcpServers"].values():
            streams = await stack.enter_async_context(stdio_client(StdioServerParameters(**entry, env=dict(os.environ))))
            session = await stack.enter_async_context(ClientSession(*streams))
            await session.initialize()
            for tool in (await session.list_tools()).tools:
                owners[tool.name] = session
                function = {"name": tool.name, "description": tool.description, "parameters": tool.inputSchema}
                tools.append({"type": "function", "function": function})

        client = ollama.AsyncClient()
        messages: list = [{"role": "user", "content": prompt}]
        for _ in range(MAX_STEPS):
            reply = (await client.chat(model, messages, tools=tools, think=False, options=OPTIONS)).message
            if not reply.tool_calls:
                print(reply.content)
                return
            messages.append(reply)
            for call in reply.tool_calls:
                name = call.function.name
                text = await result_of(owners.get(name), name, dict(call.function.arguments))
                messages.append({"role": "tool", "tool_name": name, "content": text})


asyncio.run(main(*sys.argv[1:]))
