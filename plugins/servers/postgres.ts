import type { PluginProfile } from "#plugin-api";

/** postgres-mcp. `explain_query` is no read, since it can run its statement. */
export const postgres: PluginProfile = {
  name: "postgres",
  match: {
    server: "postgres-mcp",
    tools: [
      "list_schemas()",
      "list_objects(schema_name, object_type?)",
      "get_object_details(schema_name, object_name, object_type?)",
      "analyze_db_health(health_type?)",
      "get_top_queries(sort_by?, limit?)",
      "execute_sql(sql?)",
    ],
  },
  readOnly: ["list_*", "get_*", "analyze_db_health"],
  main: ["execute_sql"],
  failure: "^Error: ",
  readFirst: [{ tool: "list_objects", arguments: { schema_name: "public" } }],
  lookUp: [{ tool: "get_object_details", arguments: { schema_name: "public", object_name: "{name}" } }],
  tools: {
    execute_sql: {
      description: "Run SQL on the tables: SELECT to answer a question, UPDATE or INSERT to change data.",
      examples: [{ sql: "SELECT count(*) FROM rooms WHERE floor = 2" }],
    },
  },
};
