import type { PluginProfile } from "#plugin-api";

/** @modelcontextprotocol/server-memory. Its own descriptions speak of graphs, which no request does. */
export const memory: PluginProfile = {
  name: "memory",
  match: {
    server: "memory-server",
    tools: [
      "create_entities(entities)",
      "create_relations(relations)",
      "add_observations(observations)",
      "delete_entities(entityNames)",
      "delete_observations(deletions)",
      "delete_relations(relations)",
      "read_graph()",
      "search_nodes(query)",
      "open_nodes(names)",
    ],
  },
  readOnly: ["read_graph", "search_nodes", "open_nodes"],
  readFirst: [{ tool: "read_graph" }],
  lookUp: [{ tool: "open_nodes", arguments: { names: ["{name}"] } }],
  main: ["add_observations", "delete_observations", "create_entities", "create_relations", "search_nodes"],
  tools: {
    add_observations: {
      description: "Remember a new fact about a person or thing that is already stored.",
      examples: [{ observations: [{ entityName: "Ada Weber", contents: ["Plays the cello"] }] }],
    },
    delete_observations: {
      description: "Forget a stored fact that no longer holds. Copy its text exactly.",
      examples: [{ deletions: [{ entityName: "Ada Weber", observations: ["Rents a flat in Graz"] }] }],
    },
    create_entities: { description: "Remember a person or thing that is not stored yet." },
    create_relations: { description: "Remember how two stored people or things are linked." },
    delete_entities: { description: "Forget a person or thing altogether, with all of its facts." },
    search_nodes: { description: "Recall what is stored. The query is one word, such as a name." },
  },
};
