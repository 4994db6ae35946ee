# For the first lesson: MSI whose directory never tells a cache what another is doing.
format: 2
extends: msi

directory:
  transitions:
    - {state: Idle, event: GetS,    do: [read_memory], next: ForS}
    - {state: Idle, event: GetM,    do: [read_memory], next: ForM}
    - {state: Idle, event: Upgrade, do: [send Grant], next: Granted}
