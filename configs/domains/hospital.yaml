# One hospital, with a row for each department. The keys are explained in docs/adding-a-domain.md.
name: hospital
table: hospital_db.json

search: [department]
request: [address, postcode, phone]

slots:
  # MultiWOZ's official table has neither column.
  address: {default: "hills rd , cambridge"}
  postcode: {default: cb20qq}
