default_language: en

# Work pauses at this spending, and resumes by itself. Raise it before a large import.
budget: {daily_usd: 5, monthly_usd: 50}

types:
  job:
    formats: {description: html}

    translate:
      fields: [title, summary]
      languages: [de, pl, uz-Latn, uz-Cyrl]

    extract:
      from: [title, description]
      schema: schemas/job.json

      # A short first call. It may name a cheaper `model` of its own.
      prefilter:
        question: it is a job advertisement
        characters: 300

      # Rules outrank the model. The first one that gives a value wins.
      rules:
        employment_type:
          - field: schedule
            map: {F: full_time, P: part_time}
          - json_ld: JobPosting.employmentType
            map: {FULL_TIME: full_time, PART_TIME: part_time, CONTRACTOR: contract}
        salary_currency:
          - json_ld: JobPosting.baseSalary.currency

      # Values must be stated in the text. `clarity`, from 1 to 5, is a judgement.
      fields:
        technologies:
          grounding: verbatim
          aliases: {golang: Go, postgres: PostgreSQL, k8s: Kubernetes}
        work_mode:
          grounding: evidence
          if_ungrounded: null

      checks:
        - salary_min <= salary_max

      forbidden:
        an e-mail address: {pattern: '[\w.+-]+@[\w-]+\.\w+'}
        a phone number: {pattern: '\+\d[\d ()-]{7,}\d'}
