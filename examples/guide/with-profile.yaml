mcpServers:
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", .]
    profile:
      description: These are the files of an allotment club. Its open tasks are in todo.txt.
      readFirst: [{ tool: read_text_file, arguments: { path: todo.txt } }]
