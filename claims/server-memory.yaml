# The reference memory server of the Model Context Protocol. These claims need Node.
vendor: Model Context Protocol
package: npm:@modelcontextprotocol/server-memory@2026.1.26
dependencies_as_of: release
tags: [mcp]
source:
  by: self

claims:
  - id: server-memory-sentinel
    says: With MEMORY_FILE_PATH set, open_nodes and search_nodes find what create_entities stored.
    probe:
      # The server takes a relative path to be inside its own package, so a shell names HOME.
      - mcp: &server [sh, -c, 'MEMORY_FILE_PATH="$HOME/memory.json" exec mcp-server-memory']
        calls:
          - &create
            tool: create_entities
            args:
              entities:
                - {name: ferry, entityType: boat, observations: [It leaves at noon.]}
                - {name: observatory, entityType: place, observations: [Its code is Q4711.]}
          - &open {tool: open_nodes, args: {names: [observatory]}}
        path: json.entities[*].observations
        equals: [[Its code is Q4711.]]
      - mcp: *server
        calls: [*create, {tool: search_nodes, args: {query: Q4711}}]
        path: json.entities[*].name
        equals: [observatory]
    expect: PASS

  - id: server-memory-structured
    says: The reply to open_nodes has structuredContent.
    probe:
      mcp: *server
      calls: [*create, *open]
      has_field: structured
    expect: PASS

  - id: server-memory-entity-type
    says: Each entity that open_nodes returns has a field called type.
    probe:
      mcp: *server
      calls: [*create, *open]
      path: json.entities
      has_field: type
    expect: FAIL

  - id: server-memory-version
    says: The version in serverInfo is the version of the package.
    # A script, since what it should equal differs with each release of a sweep.
    probe:
      script: probes/server_memory.mjs::versions
      path: server == package
      equals: true
    expect: FAIL
