# pre-commit builds this hook from the repository, and brings Node if the machine has none.
- id: superstep
  name: superstep
  description: Checks the LangGraph graphs that the changed files define or are used by.
  entry: superstep check --dependents
  language: node
  files: \.(py|ipynb|[jt]sx|[cm]?[jt]s)$
  require_serial: true

# The same with the `superstep` on PATH, such as the wheel's, so that nothing is built.
- id: superstep-system
  name: superstep
  description: Checks the LangGraph graphs that the changed files define or are used by, with the installed command.
  entry: superstep check --dependents
  language: system
  files: \.(py|ipynb|[jt]sx|[cm]?[jt]s)$
  require_serial: true
