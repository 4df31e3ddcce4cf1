default_language: en

types:
  product:
    translate:
      languages: [en, de, fr]
      fields:
        title:
        bullets[]:
        variants[].name: {key: sku, context: the name of a colour or a size}
        seo.title: {max_length: 70}
        body..text: # ProseMirror, Lexical or Slate
      do_not_translate: [Fjellvind]

    extract:
      from: [title, specifications]
      schema: schemas/product.json
