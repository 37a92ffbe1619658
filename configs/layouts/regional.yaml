# A small terminal to copy from. Positions are in metres.
name: Regional terminal
opening_hour: 4
facilities:
  - {name: Main door, kind: entrance, x: 0, y: 0}
  - {name: Desks XA, kind: counter, x: -40, y: 20, servers: 8, service_minutes: 1.2, carriers: [XA]}
  - {name: Common desks, kind: counter, x: 40, y: 20, servers: 8, service_minutes: 1.2}
  - {name: Hall cafe, kind: restaurant, x: -60, y: 45, servers: 30, service_minutes: 15}
  - {name: West security, kind: checkpoint, x: -20, y: 70, servers: 4, service_minutes: 0.35}
  - {name: East security, kind: checkpoint, x: 20, y: 70, servers: 2, service_minutes: 0.35}
  - {name: Duty free, kind: shop, x: -35, y: 105, servers: 40, service_minutes: 6, variation: 1}
  - {name: Toilets, kind: toilet, x: 35, y: 105, servers: 16}
  - {name: Water, kind: fountain, x: 15, y: 120, servers: 2}
  - {name: Gate 1, kind: gate, x: -60, y: 150, servers: 2}
  - {name: Gate 2, kind: gate, x: 60, y: 150, servers: 2}
junctions:
  - {name: Hall, x: 0, y: 40}
  - {name: Lounge, x: 0, y: 100}
  - {name: Pier, x: 0, y: 140}
# Each is a chain of places. The only ways from the hall to the gates lead through a checkpoint.
walkways:
  - [Main door, Hall, West security, Lounge, Pier]
  - [Hall, East security, Lounge]
  - [Desks XA, Hall, Common desks]
  - [Hall, Hall cafe]
  - [Duty free, Lounge, Toilets]
  - [Lounge, Water, Pier]
  - [Gate 1, Pier, Gate 2]
