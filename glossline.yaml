# What `sam build` puts in the layer. Replace these types with your own: docs/configuration.md.
# yaml-language-server: $schema=docs/contracts/glossline.schema.json
default_language: en

# Work pauses at this spending, and resumes by itself. Raise it before a large import.
budget: {daily_usd: 5, monthly_usd: 50}

types:
  job:
    translate:
      fields: [title, summary]
      languages: [de, pl, uz-Latn, uz-Cyrl]
    extract:
      from: [title, description]
      schema: examples/jobs/schemas/job.json
      checks:
        - salary_min <= salary_max
    formats: {description: html}

  label:
    trusted: true
    translate:
      fields: [text]
      languages: [de, ru, ko]
