_target_: annealkit.mapping.sammon.sammon
label: Sammon, MF ${.magic_factor}
magic_factor: 0.3
starts: 20
max_iterations: 1000
tolerance: 1.0e-6
