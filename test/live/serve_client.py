# /// script
# dependencies = ["mcp>=2,<3"]
# ///
"""serve_client.py AGENT ENVIRONMENT-AS-JSON MODE"""
import asyncio
import json
import sys

from mcp import Client, StdioServerParameters, stdio_client, types


async def approve(_context, _question):
    return types.ElicitResult(action="accept", content={"answer": "yes"})


async def show(_done, _total, message):
    print(message)


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=["serve"], env=json.loads(sys.argv[2]))
    async with Client(stdio_client(server), elicitation_callback=approve, mode=sys.argv[3]) as client:
        result = await client.call_tool("ask", {"prompt": "add"}, progress_callback=show)
        print(result.content[0].text)


asyncio.run(main())
