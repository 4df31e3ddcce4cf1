"""What the checks of meaning say about a pair, in a form that a table of cases can hold."""

from glossline.translation import meaning


def said(source, target, target_lang, source_lang="en", **options):
    """The codes, sorted: `number!` for a finding and `number?` for a doubt."""
    verdict = meaning.check(source, target, source_lang, target_lang, **options)
    findings = [f"{finding.code}!" for finding in verdict.findings]
    return " ".join(sorted({*findings, *(f"{doubt.code}?" for doubt in verdict.doubts)}))
