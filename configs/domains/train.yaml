# A week's timetable. The keys are explained in docs/adding-a-domain.md.
name: train
table: train_db.json
entity: train id

search: [day, departure, destination, leave at, arrive by]
require: [departure, destination, day]
request: [train id, leave at, arrive by, duration, price]
book:
  book people: {from: 1, to: 8}

slots:
  # Bounds: a train meets them by leaving no earlier, or arriving no later.
  leave at: {kind: earliest}
  arrive by: {kind: latest}
