_target_: annealkit.mapping.descent.descent_absolute
label: Descent on eq. 1
starts: 20
steps: 1000
last_step: 1.0e-5
