default_language: en

types:
  invoice:
    formats: {document: file}
    extract:
      from: [document]
      schema:
        type: object
        properties:
          supplier: {type: string}
          invoice_number: {type: string}
          due_date: {type: string, format: date}
          net: {type: number}
          tax: {type: number}
          total: {type: number}
      checks: [net + tax == total]
