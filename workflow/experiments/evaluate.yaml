# Score your own systems on your own trials. An experiment's keys at the top of a config replace these:
#   ./run.sh --config corpus=PATH 'systems={map: {}, jfa: {scorer: jfa}}' 'breakdowns=[sex, handset]'
title: Evaluation
about: The chosen systems, on the audio as it is.
systems:
  baseline: {}
columns: [normalised_min_dcf]
breakdowns: [sex]
