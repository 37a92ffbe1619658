# Places to visit. The keys are explained in docs/adding-a-domain.md.
name: attraction
table: attraction_db.json
entity: name

search: [name, type, area]
request: [address, postcode, phone, entrance fee, type, area]

slots:
  type:
    synonyms:
      swimmingpool: [pool, swimming]
      nightclub: [club, nightclubs]
      concerthall: [concert]
      multiple sports: [mutliple sports, sports]
      museum: [museums]
      college: [colleges]
      boat: [boating, boats]
      park: [parks]
      theatre: [theatres, theaters]
      cinema: [cinemas, movie theater]
  area:
    synonyms:
      centre: [central, city centre, town centre, centre of town, downtown]
