description: Any change that you can describe, in any project that pawl can check.
stack: any
title: "{{.task}}"

inputs:
  - name: task
    help: what to build, in your own words
    required: true
  - name: design
    help: a design note that every prompt quotes
    type: document

standards:
  - use: yaml-rules
    path: standards
