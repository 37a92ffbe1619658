# Guided tours: the example of docs/adding-a-domain.md.
name: tour
table: tours.csv
entity: name

search: [name, theme, area, transport, starts]
request: [price, meeting point, starts]
book:
  book day: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
  book people: {from: 1, to: 8}

slots:
  starts: {kind: earliest}
  price: {column: Price (GBP)}
  transport:
    synonyms:
      bicycle: [bike, cycling]
      walking: [on foot]
  area:
    shares: [attraction.area]
  book people:
    shares: [hotel.book people, restaurant.book people, train.book people]
