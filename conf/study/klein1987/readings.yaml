# Where the thesis is silent or its scan illegible, it is read as follows.
- topic: Preliminary chain
  reading: It has the usual length, is not counted, and the run goes on from its last state.
  why: The thesis says only that its spread sets the first temperature.
- topic: Between chains
  reading: Test for frozen, test eq. 9, shrink the move, then cool.
  why: The thesis gives no order. Both tests use the temperature at which the chain ran.
- topic: Stopping (eq. 9)
  reading: The fall in cost is measured from the mean of the first counted chain, and the rule is tested only while that fall is positive.
  why: Taken literally, a negative fall would end a run in its first chains.
  key: stopping
- topic: Frozen runs
  reading: A chain that reaches 20,000 proposals, or whose cost does not vary, ends the run.
  why: §6.1 admits runs that never end. This is a normal end in clustering, and should not occur in mapping.
  key: max_proposals
- topic: Precision
  reading: Chain statistics are kept in float64, with a stable variance.
  why: M1 then takes about 3,400, 850 and 280 chains where Figures 4-3 and 4-4 show about 2,000, 400 and 100. Sums in float32 give about the latter, so the 1987 runs probably ended on round-off.
  key: precision
- topic: Result
  reading: A run's result is its last state, not the best that it saw.
  why: That is what the thesis reports.
  key: result
- topic: Mapping start
  reading: Points start uniform in a square of side 10 and may leave it. Moves start at a twentieth of that side.
  why: This gives the first temperature and stress on the axes of Figure 4-3. Verdicts depend on it, so they are also given for a side of 1.
  key: window, first_move
- topic: Clustering start
  reading: The start is a uniform random labelling with no empty cluster. A move that would empty one counts as a rejected proposal.
  why: The thesis forbids empty clusters without saying how.
- topic: Clustering chains
  reading: A chain ends once it has made L proposals and accepted a least number of moves, a tenth of L in C2.
  why: The thesis shortens chains as the run cools.
  key: chain_counts, min_accepted
- topic: Gradient descent
  reading: Sammon's method minimises his squared stress, picks its best start by that, and is scored on eq. 1. A descent on eq. 1 itself runs beside it.
  why: §3.5 says eq. 1, but §1.1 and the tables fit the squared stress. Scoring on another stress favours annealing, hence the second descent.
  key: pick_by
- topic: Sammon's steps
  reading: Each iteration starts from the full step size (Sammon's "magic factor", 0.3 or 0.6) and halves a step that raises the stress, at most 30 times. A start ends when ten iterations gain under a millionth, or after 1,000. Both descents skip pairs that coincide on the map.
  why: The thesis gives no safeguard or stopping rule, and the bare iteration can diverge.
  key: halving, tolerance, max_iterations
- topic: Forgy's empty clusters
  reading: A cluster that empties takes the pattern farthest from its own centre, among clusters of more than one.
  why: Every partition must have k clusters to be comparable.
- topic: Simplex clusters
  reading: All have the same orientation.
  why: The eigenvector projection's alocal in Table 4-5 is zero, which needs this.
  key: orientation
- topic: Lattice clusters
  reading: Each has its own random orientation.
  why: The eigenvector projection's alocal in Table 4-13 is not zero.
  key: orientation
- topic: Cluster centres
  reading: They are uniform in the unit hypercube. In C1 alone they are redrawn until all are 0.3 apart.
  why: Forgy's 0.995 in Table 5-2 needs separated clusters.
  key: min_separation
- topic: adist
  reading: It uses plain distances between cluster means. The squared variant is recorded as adist_squared.
  why: The scan shows no legible root, but squares make adist four to five times the published values.
