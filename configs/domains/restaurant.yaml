# Places to eat. The keys are explained in docs/adding-a-domain.md.
name: restaurant
table: restaurant_db.json
entity: name

search: [name, food, area, price range]
request: [address, postcode, phone, food, area, price range]
book:
  book day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
  book people: {from: 1, to: 8}
  book time: {from: "09:00", to: "21:45", step: 15}

slots:
  food:
    synonyms:
      portuguese: [portugese]
      north american: [american]
  area:
    synonyms:
      centre: [central, city centre, town centre, centre of town, downtown]
  price range:
    synonyms:
      cheap: [inexpensive, cheaper, budget]
      moderate: [moderately, moderately priced, mid range]
      expensive: [upscale, high end]
