# MemPalace as an MCP client sees it. Listing the tools needs no embedding model.
vendor: MemPalace
package: mempalace==3.5.0
dependencies_as_of: release

claims:
  - id: mempalace-mcp-35-tools
    says: The MCP server of 3.5.0 lists 35 tools, as its README says.
    tags: [mcp]
    source:
      by: vendor
      url: &readme https://github.com/MemPalace/mempalace#readme
      quote: 35 MCP tools
    probe:
      - {readme: package, contains: 35 MCP tools}
      - mcp: &server [python, -m, mempalace.mcp_server]
        path: length(tools)
        equals: 35
    expect: PASS

  - id: mempalace-mcp-44-tools
    says: The MCP server of 3.7.0 lists 44 tools, as its README says.
    tags: [mcp]
    package: mempalace==3.7.0
    source:
      by: vendor
      url: *readme
      quote: 44 MCP tools
    probe:
      - {readme: package, contains: 44 MCP tools}
      - mcp: *server
        path: length(tools)
        equals: 44
    expect: PASS

  - id: mempalace-mcp-kg-supersede
    says: The MCP server has a tool mempalace_kg_supersede.
    tags: [mcp]
    source:
      by: self
    probe:
      mcp: *server
      path: tools
      has_field: mempalace_kg_supersede
    expect: FAIL

  - id: mempalace-mcp-search-since
    says: The MCP tool mempalace_search takes since.
    tags: [mcp, search]
    source:
      by: self
    probe:
      mcp: *server
      path: tools.mempalace_search.inputSchema.properties
      has_field: since
    expect: FAIL
