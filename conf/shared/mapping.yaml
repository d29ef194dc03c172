# @package _global_
# The methods that M1–M4 compare
defaults:
  - /method@methods.annealing: mapping_annealing
  - /method@methods.sammon_mf0_3: sammon
  - /method@methods.sammon_mf0_6: sammon
  - /method@methods.descent_absolute: descent_absolute
  - /method@methods.eigenvector: eigenvector
  - /method@methods.annealing_window1: mapping_annealing
  - _self_

methods:
  # A dot in a key would read as nesting on the command line, so `name` supplies it.
  sammon_mf0_3: {name: sammon_mf0.3, magic_factor: 0.3}
  sammon_mf0_6: {name: sammon_mf0.6, magic_factor: 0.6, starts: "${..sammon_mf0_3.starts}"}
  descent_absolute: {starts: "${..sammon_mf0_3.starts}"}
  # The other reading of the starting square. It appears only beside the verdicts.
  annealing_window1:
    reading_of: annealing
    window: 1
    epsilon: ${..annealing.epsilon}
    chain_length: ${..annealing.chain_length}

replications: 3
measures: [alocal, adist]
confidence: [0.9, 0.99]
