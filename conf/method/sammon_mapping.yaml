_target_: annealkit.mapping.relaxation.fitting.sammon_mapping
label: SammonMapping
