# One police station: nothing to search for. The keys are explained in docs/adding-a-domain.md.
name: police
table: police_db.json

request: [address, postcode, phone]

slots:
  # MultiWOZ's official table has no such column.
  postcode: {default: cb11jg}
