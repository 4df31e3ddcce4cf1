default_language: en

types:
  rental:
    extract:
      from: [headline, listing]
      schema: schemas/rental.json
      locale: en-IE # this site writes the day first
      instructions: Rent is per month. Leave out bills and agency fees.
      rules:
        kind:
          - field: portal_code
            map: {1: flat, 2: house, 3: room}
      fields:
        bedrooms: {grounding: stated} # bounded like a score, but a measurement
        pets: {grounding: evidence}
        costs.deposit: {if_ungrounded: null} # "two months' rent" is no number
      checks:
        - available_from < available_until
        - costs.rent > 0
