resources:
  nurse: 1
  bed: 2
  spare: 1 # warning unused "spare"
places:
  triage: {needs: nurse, delay: 1}
  ward: {needs: bed, delay: 1}
  dressing: {needs: nurse, delay: 1}
  theatre: {needs: {bed: 3}} # warning too-few-units "only 2" # warning never-released "for ever"
transitions:
  Call: {matrix: {door: {triage: true}}}
  Admit: {matrix: {triage: {ward: true}}} # warning circular-wait "deadlock"
  Dress: {matrix: {ward: {dressing: true}}}
  Operate: {matrix: {dressing: {theatre: true}}}
tokens: [{place: door, count: 5}]
