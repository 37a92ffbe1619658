# The built-in town: invented tables for the seven specs, and the shape of its users' goals.
# In a pattern, {name} is an earlier column of the row or a word from `words`, and # is a digit.
# A word listed twice is drawn twice as often.

words:
  area: [centre, centre, centre, centre, north, north, east, east, west, west, south]
  price: [cheap, cheap, moderate, moderate, moderate, expensive, expensive, expensive]
  number: ["2", "3", "5", "8", "11", "14", "17", "21", "26", "32", "39", "47", "58", "64", "73", "90"]
  street: [abbot's, barley, beacon, canal, chapel, cooper's, ferry, foundry, granary, harbour,
           kiln, lantern, malthouse, orchard, priory, quarry, ropewalk, tanner's, weir, wharf]
  way: [street, street, road, road, lane, row, walk]
  letter: [a, b, d, e, f, g, h, j, l, n, p, q, r, s, t, u, w, x, y, z]
  family: [aldercott, ashgrove, bellamy, birchfield, calloway, cresswell, dunmore, elmhurst,
           fairlie, fenwick, garland, greyling, halloran, hawthorn, ingram, juniper, kestrel,
           larkin, linden, marlowe, merriman, oakden, pemberly, quill, redfern, rowan, sable,
           thackery, underhill, vesper, whitlock, yarrow]
  adjective: [amber, blue, brass, crooked, gilded, hungry, ivory, jolly, little, painted, scarlet,
              silver, smoky, velvet, wandering]
  emblem: [anchor, fig, heron, ladle, lantern, lotus, mortar, olive, otter, pear, pepper, quince,
           skillet, spoon, thistle]
  eatery: [bistro, brasserie, canteen, grill, kitchen]
  sight: [museum, museum, museum, museum, museum, college, college, college, college, park, park,
          theatre, theatre, nightclub, nightclub, cinema, boat, architecture, entertainment]
  grounds: [court, gate, hall, place, quay, yard]
  cuisine: [indian, indian, indian, indian, chinese, chinese, chinese, italian, italian, italian,
            british, british, european, european, gastropub, turkish, mediterranean, spanish,
            french, thai, mexican, lebanese, vietnamese, japanese, korean, seafood]
  lodging: [house, lodge, inn, rooms]
  ward: [cardiology, dermatology, emergency department, endocrinology, eye clinic, fracture clinic,
         gastroenterology, haematology, intensive care, maternity, nephrology, neurology, oncology,
         orthopaedics, paediatrics, physiotherapy, psychiatry, radiology, rheumatology, urology]

# Columns for every table that does not give its own. No real line has a number in 01632 960.
columns:
  address: ["{number} {street} {way}"]
  postcode: ["wm# #{letter}{letter}"]
  phone: ["01632960###"]
unique: [name, department, train id, phone]

tables:
  attraction:
    rows: 80
    columns:
      name: ["{family} {grounds}"]
      type: ["{sight}"]
      area: ["{area}"]
      entrance fee: [free, free, free, free, 2 pounds, 3.50 pounds, 5 pounds, "?", "?"]
  hospital:
    rows: 16
    columns:
      department: ["{ward}"]
      address: [1 infirmary road]
      postcode: [wm2 4hx]
  hotel:
    rows: 36
    columns:
      name: ["{family} {lodging}"]
      type: [guesthouse, guesthouse, hotel]
      area: ["{area}"]
      price range: ["{price}"]
      stars: ["2", "3", "3", "4", "4", "4", "5"]
      parking: ["yes", "yes", "yes", "no"]
      internet: ["yes", "yes", "yes", "yes", "yes", "no"]
  police:
    rows: 1
  restaurant:
    rows: 110
    columns:
      name: ["the {adjective} {emblem}", "the {adjective} {emblem}", "{family} {eatery}"]
      food: ["{cuisine}"]
      area: ["{area}"]
      price range: ["{price}"]
  train:
    # Each line runs to and from the hub on every day, from 05:00 until midnight.
    timetable:
      hub: wrenmouth
      days: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
      lines:
        ashbourne cross: {minutes: 51, every: 120, fare: "23.60"}
        brackenford: {minutes: 17, every: 60, fare: "4.40"}
        caldwick: {minutes: 79, every: 60, fare: "17.90"}
        dunmere airport: {minutes: 28, every: 60, fare: "10.20"}
        eastleach: {minutes: 105, every: 120, fare: "37.50"}
        foxholm: {minutes: 47, every: 60, fare: "9.80"}
        glenmarrow: {minutes: 163, every: 120, fare: "74.00"}
        highcombe: {minutes: 38, every: 120, fare: "12.70"}
    columns:
      train id: ["tr####"]
      departure: ["{origin}"]
      destination: ["{terminus}"]
      day: ["{weekday}"]
      leave at: ["{leaves}"]
      arrive by: ["{arrives}"]
      duration: ["{minutes} minutes"]
      price: ["{fare} pounds"]

dialogues: {train: 1200, test: 300}

# Which domains a goal holds, in percent: one in 35, two in 48, three in 17.
plans:
  - {weight: 3, domains: [attraction]}
  - {weight: 4, domains: [hospital]}
  - {weight: 7, domains: [hotel]}
  - {weight: 3, domains: [police]}
  - {weight: 11, domains: [restaurant]}
  - {weight: 4, domains: [taxi]}
  - {weight: 3, domains: [train]}
  - {weight: 3, domains: [attraction, hotel]}
  - {weight: 4, domains: [attraction, restaurant]}
  - {weight: 11, domains: [attraction, train]}
  - {weight: 6, domains: [hotel, restaurant]}
  - {weight: 12, domains: [hotel, train]}
  - {weight: 12, domains: [restaurant, train]}
  - {weight: 5, domains: [attraction, hotel, taxi]}
  - {weight: 6, domains: [attraction, restaurant, taxi]}
  - {weight: 6, domains: [hotel, restaurant, taxi]}

# Shares of a domain's goals: by_name, books, no_match (a first choice that no row meets) and
# refused (of bookings). `constraints` and `requests` list how many slots, each count equally
# likely; required slots come on top, and a goal that books requests nothing.
habits:
  attraction: {by_name: 0.22, constraints: [1, 2], requests: [1, 2, 2, 3, 3], no_match: 0.12}
  hospital: {constraints: [1], requests: [1, 2, 2, 3, 3]}
  hotel: {by_name: 0.22, constraints: [3, 3, 4, 4], requests: [1, 1, 2, 2, 2], books: 0.43,
          no_match: 0.21, refused: 0.17}
  police: {constraints: [0], requests: [1, 2, 2, 3, 3]}
  restaurant: {by_name: 0.18, constraints: [2, 3], requests: [1, 1, 2, 2, 3], books: 0.35,
               no_match: 0.24, refused: 0.18}
  taxi: {constraints: [1], requests: [2]}
  train: {constraints: [1], requests: [1, 1, 2, 2, 3], books: 0.27}

# How often a goal that holds both slots gives them one value on purpose.
repeats:
  - {rate: 0.93, slots: [attraction.area, restaurant.area]}
  - {rate: 0.90, slots: [hotel.area, restaurant.area]}
  - {rate: 0.65, slots: [attraction.area, hotel.area]}
  - {rate: 0.90, slots: [hotel.price range, restaurant.price range]}
  - {rate: 0.95, slots: [hotel.book day, restaurant.book day]}
  - {rate: 0.65, slots: [restaurant.book day, train.day]}
  - {rate: 0.45, slots: [hotel.book day, train.day]}
  - {rate: 0.97, slots: [hotel.book people, restaurant.book people]}
  - {rate: 0.95, slots: [hotel.book people, train.book people]}
  - {rate: 0.95, slots: [restaurant.book people, train.book people]}
  - {rate: 0.97, slots: [restaurant.book time, taxi.arrive by]}
