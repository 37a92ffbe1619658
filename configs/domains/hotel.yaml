# Places to stay. The keys are explained in docs/adding-a-domain.md.
name: hotel
table: hotel_db.json
entity: name

search: [name, type, area, price range, stars, parking, internet]
request: [address, postcode, phone, type, area, price range, stars, parking, internet]
book:
  book day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
  book people: {from: 1, to: 8}
  book stay: {from: 1, to: 8}

slots:
  type:
    synonyms:
      guesthouse: [guesthouses, bed and breakfast]
      hotel: [hotels]
  area:
    synonyms:
      centre: [central, city centre, town centre, centre of town, downtown]
  price range:
    synonyms:
      cheap: [inexpensive, cheaper, budget]
      moderate: [moderately, moderately priced, mid range]
      expensive: [upscale, high end]
  parking:
    synonyms:
      "yes": [free, free parking, with parking]
      "no": [no parking, without parking]
  internet:
    synonyms:
      "yes": [free, wifi, free wifi, free internet, with wifi, with internet]
      "no": [no wifi, no internet, without wifi, without internet]
