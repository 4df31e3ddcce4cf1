default_language: en

types:
  product:
    extract:
      from: [title, description]
      classify:
        category:
          taxonomy: categories.txt
          attributes: {field: specs, schemas: specs.json}
      schema:
        type: object
        properties:
          slogan: {type: string}
      rules:
        category:
          - field: shelf # A product from this shelf needs no call for its category.
            map: {K2: kettles}
      fields:
        specs.weight_g: {unit: g}
    translate:
      fields: [slogan] # It is translated once it has been extracted.
      languages: [en, de]
