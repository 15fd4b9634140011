site_name: evogi
site_description: A neuroevolution engine for grammatical inference
use_directory_urls: false  # So that the site can be read from a folder.
hooks: [manual/generated_pages.py, manual/source_pages.py]
not_in_nav: /source/

theme:
  name: material
  font: false  # It would be fetched from another host.
  features: [navigation.tabs, navigation.sections, content.code.copy]

markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            docstring_style: null

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start: index.md
  - Tutorials:
      - tutorials/file.md
      - tutorials/log.md
      - tutorials/counter.md
      - tutorials/notebook.md
  - How to:
      - Stop and resume: resuming.md
      - Run sweeps and clusters: sweeps.md
      - Write a plugin: plugins.md
      - Work in a notebook: notebooks.md
      - Evolve against your own fitness: evolve.md
      - Learn a black box: black-boxes.md
      - Prove a machine: proofs.md
      - Plot accuracy by length: lengths.md
      - Make reports and figures: reports.md
      - Export a machine: export.md
  - Reference:
      - Interface:
          - commands.md
          - running.md
          - options.md
          - api.md
          - hooks.md
          - limits.md
          - glossary.md
      - Files:
          - formats.md
          - automata.md
          - grammars.md
      - Inference:
          - infer.md
          - memory.md
          - factors.md
          - merging.md
          - patterns.md
          - logs.md
          - outputs.md
      - Networks:
          - counting.md
          - counters.md
          - regular.md
          - pushdown.md
          - models.md
          - gradients.md
          - losses.md
          - neat.md
          - extraction.md
          - smaller.md
  - Explanation:
      - architecture.md
      - verdicts.md
      - claims.md
      - papers.md
  - Results: results.md
