# What has been written about one release of MemPalace, checked against that release.
# `by: self` marks a question that this catalogue asks; its `url` credits whoever raised the point.
vendor: MemPalace
package: mempalace==3.5.0
# With tokenizers 1.0.0, which came later, this release can neither add nor search.
dependencies_as_of: release

claims:
  - id: mempalace-palace-class
    says: The package has a Palace class.
    tags: [api]
    source:
      # memtrust's first adapter was written against this class. Its rewrite tells the story.
      by: third-party
      url: &adapter https://github.com/RudrenduPaul/memtrust/blob/84ac4a248540431d9a9e9f84b3784fa00f5ad817/src/memtrust/adapters/mempalace_adapter.py
    probe:
      attribute: mempalace.Palace
    expect: FAIL

  - id: mempalace-palace-exceptions
    says: The classes defined in mempalace.palace are exactly MineAlreadyRunning and MineValidationError.
    tags: [api]
    source:
      by: third-party
      url: *adapter
      quote: only defines two exception classes
    probe:
      script: probes/mempalace.py::palace_classes
      equals: [MineAlreadyRunning, MineValidationError]
    expect: PASS

  - id: mempalace-mcp-tools
    says: >-
      mempalace.mcp_server has functions for ten tools: status, list_wings, list_rooms, add_drawer,
      search, update_drawer, delete_drawer, kg_add, kg_invalidate and kg_query.
    tags: [api]
    source:
      by: third-party
      url: *adapter
    probe:
      - attribute: mempalace.mcp_server.tool_status
      - attribute: mempalace.mcp_server.tool_list_wings
      - attribute: mempalace.mcp_server.tool_list_rooms
      - attribute: mempalace.mcp_server.tool_add_drawer
      - attribute: mempalace.mcp_server.tool_search
      - attribute: mempalace.mcp_server.tool_update_drawer
      - attribute: mempalace.mcp_server.tool_delete_drawer
      - attribute: mempalace.mcp_server.tool_kg_add
      - attribute: mempalace.mcp_server.tool_kg_invalidate
      - attribute: mempalace.mcp_server.tool_kg_query
    expect: PASS

  - id: mempalace-version
    says: mempalace.__version__ equals the version of the release.
    tags: [api]
    source:
      by: self
    probe:
      script: probes/mempalace.py::version
      path: same
      equals: true
    expect: PASS

  - id: mempalace-search-drawer-id
    says: Each record that tool_search returns has a drawer_id.
    tags: [search]
    source:
      by: self
      url: *adapter
    # chromadb would download its embedding model on first use, and probes have no network.
    needs: &embedding-model
      files:
        .cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx/model.onnx:
          url: https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/model.onnx
          sha256: 759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e
        .cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx/tokenizer.json:
          url: https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/tokenizer.json
          sha256: da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0
        .cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx/config.json:
          url: https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/config.json
          sha256: 7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7
        .cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx/special_tokens_map.json:
          url: https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/special_tokens_map.json
          sha256: b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3
        .cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx/tokenizer_config.json:
          url: https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/tokenizer_config.json
          sha256: 9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3
        .cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx/vocab.txt:
          url: https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/vocab.txt
          sha256: 07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3
    timeout: 180
    probe:
      script: probes/mempalace.py::search
      path: results
      has_field: drawer_id
    expect: FAIL

  - id: mempalace-search-authored-at
    says: Each record that tool_search returns has authored_at.
    tags: [search]
    source:
      by: third-party
      url: *adapter
    issues: ["MemPalace/mempalace#1890"]
    needs: *embedding-model
    timeout: 180
    probe:
      script: probes/mempalace.py::search
      path: results
      has_field: authored_at
    expect: FAIL

  - id: mempalace-search-warnings
    says: A reply from tool_search has a warnings field.
    tags: [search]
    source: &degraded-search
      by: third-party
      url: https://github.com/RudrenduPaul/memtrust/blob/84ac4a248540431d9a9e9f84b3784fa00f5ad817/src/memtrust/adapters/base.py
    issues: ["MemPalace/mempalace#1005"]
    needs: *embedding-model
    timeout: 180
    probe:
      # Searching the source would mislead: unrelated lines have the word.
      script: probes/mempalace.py::search
      has_field: warnings
    expect: FAIL

  - id: mempalace-available-in-scope
    says: The package's source mentions available_in_scope.
    tags: [search]
    source: *degraded-search
    issues: ["MemPalace/mempalace#1005"]
    probe:
      code: mempalace
      contains: available_in_scope
    expect: FAIL

  - id: mempalace-chunked-delete
    says: For content stored in chunks, get and delete by the logical id report "not found".
    tags: [drawers]
    source:
      by: vendor
      url: https://github.com/MemPalace/mempalace
      docstring: mempalace.mcp_server.tool_add_drawer
      quote: report "not found" on the chunked path
    needs: *embedding-model
    timeout: 180
    probe:
      # The scripts let no failure through but "not found", so a broken install is an ERROR.
      - script: probes/mempalace.py::get_chunked_drawer
        has_field: error
      - script: probes/mempalace.py::delete_chunked_drawer
        path: success
        equals: false
    expect: FAIL

  - id: mempalace-chunked-docstring
    says: The docstring of tool_add_drawer says that get and delete report "not found" for chunked content.
    tags: [drawers]
    source:
      by: third-party
      url: *adapter
    probe:
      docstring: mempalace.mcp_server.tool_add_drawer
      contains: report "not found" on the chunked path
    expect: PASS

  - id: mempalace-update-keeps-id
    says: A drawer keeps its id when its content is updated.
    tags: [drawers]
    source:
      by: third-party
      url: *adapter
      quote: keeps a drawer's ORIGINAL id stable across a content edit
    needs: *embedding-model
    timeout: 180
    probe:
      script: probes/mempalace.py::update_drawer
      args: [The ferry now leaves at noon.]
      path: content
      equals: The ferry now leaves at noon.
    expect: PASS

  - id: mempalace-kg-palace-path
    says: Called as a library, the knowledge graph stores its facts under MEMPALACE_PALACE_PATH.
    tags: [knowledge-graph]
    source:
      by: self
      url: *adapter
    issues: ["MemPalace/mempalace#1568"]
    timeout: 180
    probe:
      script: probes/mempalace.py::knowledge_graph_location
      path: inside_palace
      equals: true
    expect: FAIL

  - id: mempalace-wake-up-newest
    says: The wake-up text from Layer1.generate() lists the newest drawers first.
    tags: [wake-up]
    source:
      by: vendor
      url: https://github.com/MemPalace/mempalace
      docstring: mempalace.layers.Layer1
      quote: highest-weight / most-recent drawers
    issues: ["MemPalace/mempalace#1629", "MemPalace/mempalace#1630"]
    needs: *embedding-model
    timeout: 180
    probe:
      script: probes/mempalace.py::wake_up
      path: order
      equals: [newest, middle, oldest]
    expect: FAIL

  - id: mempalace-readme-96-6
    says: The package's long description states 96.6%.
    tags: [benchmarks]
    source:
      by: vendor
      url: https://github.com/MemPalace/mempalace
      readme: package
      quote: 96.6% R@5 raw on LongMemEval
    issues: ["MemPalace/mempalace#27"]
    probe:
      readme: package
      figure: 96.6%
    expect: PASS

  - id: mempalace-readme-84-2
    says: The package's long description states 84.2%, the score of its compressed mode.
    tags: [benchmarks]
    source:
      by: vendor
      url: https://github.com/MemPalace/mempalace/blob/aa10f8fbf193b6b55c7f3d2c6fac67d8fd324b2b/README.md
      readme: package
      quote: 84.2% R@5
    issues: ["MemPalace/mempalace#27"]
    probe:
      readme: package
      figure: 84.2%
    expect: FAIL

  - id: mempalace-readme-100
    says: The package's long description headlines 100% on LongMemEval.
    tags: [benchmarks]
    source:
      by: vendor
      url: https://github.com/MemPalace/mempalace/blob/068dbd9a7be0af3c37bbbf1ed0e3dc477f850af8/README.md
    issues: ["MemPalace/mempalace#27"]
    probe:
      readme: package
      # Every release has a bare "100%" somewhere, the later ones in a disclaimer. So the figure
      # must closely follow the benchmark's name, as it does in a table of results.
      matches: 'LongMemEval[\s\S]{0,60}(?<![\d.])100%'
    expect: FAIL

  - id: mempalace-recomputed-96-6
    says: The figure of 96.6% follows from the vendor's own per-question results.
    tags: [benchmarks]
    source:
      by: vendor
      url: https://github.com/MemPalace/mempalace
      readme: package
      quote: 96.6% R@5 raw on LongMemEval
    conditions:
      dataset: LongMemEval
      mode: raw
      embeddings: default
      metric: R@5
    probe:
      results: sdist:benchmarks/results_mempal_raw_session_20260414_1629.jsonl
      path: retrieval_results.metrics.session."recall_any@5"
      metric: mean
      figure: 96.6%
    expect: PASS

  - id: mempalace-recomputed-84-2
    says: The figure of 84.2% follows from the vendor's own per-question results.
    tags: [benchmarks]
    source:
      by: vendor
      url: https://github.com/MemPalace/mempalace/blob/aa10f8fbf193b6b55c7f3d2c6fac67d8fd324b2b/README.md
    conditions:
      dataset: LongMemEval
      mode: compressed
      metric: R@5
    unchecked: The results file for the compressed mode is not published.

  - id: mempalace-readback
    says: A drawer that was saved can be loaded by its id, and a search finds it first.
    tags: [drawers, search]
    source:
      by: self
    needs: *embedding-model
    timeout: 180
    probe:
      readback: probes/mempalace_store.py
    expect: PASS
