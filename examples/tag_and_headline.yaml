# Tags and headlines the demo's documents with Beam YAML. docs/python.md has the command that runs it.
providers:
  - include: ../transforms/provider.yaml

pipeline:
  transforms:
    - type: ReadDocuments
      config:
        path: "{{ input }}"

    - type: TagTitles
      input: ReadDocuments
      config:
        threshold: 0.5
        error_handling:
          output: failures

    - type: WriteHeadlines
      input: ReadDocuments
      config:
        max_words: 12

    - type: WriteToParquet
      name: WriteTags
      input: TagTitles
      config:
        path: "{{ output }}/tags"

    - type: LogForTesting
      input: TagTitles.failures

    - type: WriteToParquet
      name: WriteHeadlineRows
      input: WriteHeadlines
      config:
        path: "{{ output }}/headlines"
