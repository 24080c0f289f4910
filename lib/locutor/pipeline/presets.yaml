# The systems to run, chosen on development trials by workflow/experiments/search.yaml. See docs/best.md.

best-clean:
  ubm: {gaussians: 256}
  scorer: &eigenchannel {method: eigenchannel, rank: 50, iterations: 5, scoring: cosine}
  norm: adaptive-s-norm
  fuse:
    - {filterbank: &linear {method: linear, bands: 60}, features: &fine {coefficients: 30, c0: true}, scorer: map}
    - {filterbank: {bands: 40}, features: {coefficients: 20, c0: true}}
    - {features: frequency-filtered}
  calibration: {method: logistic, weights: equal, quality: [speech_seconds], tests: [none]}

best-noise:
  ubm: {gaussians: 256}
  scorer: *eigenchannel
  norm: adaptive-s-norm
  augment:
    background: [&any {method: coloured, snr_db: [3, 20]}]
    enrol: [{method: coloured, snr_db: [3, 10]}, {method: coloured, snr_db: [10, 20]}, *any]
  fuse:
    - {filterbank: *linear, features: *fine}
    - {filterbank: {bands: 60}, features: *fine, normalise: none}
    - {features: frequency-filtered}
  calibration: {method: logistic, weights: equal, quality: [estimated_snr_db], tests: [none, *any]}
