# How long one search of three notes takes. The figures depend on the machine, so any verdict is accepted.
tags: [latency]
dependencies_as_of: release
source: {by: self}
env:
  MEM0_TELEMETRY: "False"
timeout: 600
conditions:
  notes: 3

claims:
  - id: mempalace-search-latency
    says: A search of three notes takes at most a second, at the median.
    vendor: MemPalace
    package: mempalace==3.5.0
    conditions: &mempalace {embedder: all-MiniLM-L6-v2 on the CPU, store: local Chroma}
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
    probe:
      measure: probes/search_latency.py::search_mempalace
      setup: fill_mempalace
      repeat: 72
      at_most: 1000
    expect: any

  - id: mem0-search-latency
    says: A search of three notes takes at most a second, at the median.
    vendor: Mem0
    package: mem0ai==2.0.8
    conditions: &mem0 {embedder: a mock that returns a constant, store: local Qdrant}
    probe:
      measure: probes/search_latency.py::search_mem0
      setup: fill_mem0
      repeat: 72
      at_most: 1000
    expect: any

  # One side runs an embedding model and the other does not, so the two figures rank nothing.
  - id: mem0-searches-faster-than-mempalace
    says: Mem0 searches faster than MemPalace.
    vendor: Mem0
    needs: *embedding-model
    probe:
      compare:
        a:
          package: mem0ai==2.0.8
          measure: probes/search_latency.py::search_mem0
          setup: fill_mem0
          conditions: *mem0
        b:
          package: mempalace==3.5.0
          measure: probes/search_latency.py::search_mempalace
          setup: fill_mempalace
          conditions: *mempalace
      rule: {varies: [store], better: lower}
    expect: INCONCLUSIVE
