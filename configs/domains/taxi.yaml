# Cars sent to order: any of them serves any journey, so the table is a generated fleet.
# The keys are explained in docs/adding-a-domain.md.
name: taxi
dispatch:
  rows: 1000
  words:
    colour: [black, blue, green, grey, red, silver, white, yellow]
    make: [audi, bmw, ford, honda, kia, lexus, skoda, tesla, toyota, volkswagen, volvo]

search: [departure, destination, leave at, arrive by]
require: [departure, destination]
request: [type, phone]

slots:
  departure:
    kind: text
    values from: [attraction.name, hotel.name, restaurant.name]
  destination:
    kind: text
    values from: [attraction.name, hotel.name, restaurant.name]
  leave at:
    kind: earliest
    values: {from: "01:00", to: "24:45", step: 15}
  arrive by:
    kind: latest
    values: {from: "01:00", to: "24:45", step: 15}
  type: {generate: "{colour} {make}"}
  phone: {generate: "07#########", unique: true}
