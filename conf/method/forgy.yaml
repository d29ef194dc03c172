_target_: annealkit.clustering.forgy.forgy
label: Forgy
starts: 100
