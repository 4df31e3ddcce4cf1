import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.numbers import read_numbers
from glossline.text.syntax.html_text import read_html


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<h2>Pay</h2><p>Up to\n <b>5</b>0 &euro;<br>a day", "# Pay\nUp to 50 €\na day"),
        ("R&D &lt;b&gt; at AT&T", "R&D <b> at AT&T"),
        ("<ul><li><p>Go</p><ol><li>a<li>b</ol><li>SQL</ul>x", "- Go\n 1. a\n 2. b\n- SQL\nx"),
        (
            "<table><tr><th>Level<th>Pay<tr><td><p>Mid</p></td><td><p>50</p></td></table>x",
            "Level | Pay\nMid | 50\nx",
        ),
        ("a<table><tr><td></td><td>Min<tr><td>b<td><td>9</table>", "a\n| Min\nb | | 9"),
        ("<table><tr><td colspan=2>a<td>b</table>", "a | | b"),
        ("<dl><dt>Pay:</dt> <dd><p>50</dd><dt>City<dd>Oslo</dl>", "Pay: 50\nCity: Oslo"),
        ("<dl><dt>Pay</dt><dd></dd></dl><p>Next</p>", "Pay:\nNext"),
        ("<table><tr><td><table><tr><td>1<td>2</table><td>side</table>", "1 | 2\nside"),
        ("<pre>a\nb</pre>", "a\nb"),
        ("$50,000<sup>1</sup>", "$50,000^1"),
        ("<del>90</del> 70", "~~90~~ 70"),
        ("<span>Remote</span><span>Berlin</span>", "Remote Berlin"),
        ("<span>3</span><span>45,000 EUR</span>", "3 | 45,000 EUR"),
        ("<b>3</b><b>450 EUR</b>", "3 | 450 EUR"),
        ("<span>$</span><span>45,</span><span>5</span><span>00</span>", "$45,500"),
        ("<span>Oslo</span><span>45</span><span>m/f</span>", "Oslo 45 m/f"),
        ("<span>AWS</span><span>Go</span> <a>sql</a><a>php</a>", "AWS Go sql php"),
        ("<span>Engi</span><span>neer</span>", "Engineer"),
        ("<title>Baker</title><p>Bake", "Baker\nBake"),
        ("<title>Baker | Site</title><h1>Baker</h1>", "# Baker"),
        (
            "<script>a='<p>x'</script><style>p{}</style><svg><title>x</title><desc>x</desc></svg><!--x-->y",
            "y",
        ),
        ("<![if !IE]>a<![endif]><![bogus b>c", "ac"),
    ],
)
def test_html_becomes_readable_text(html, text):
    assert read_html(html).text == text


def test_menus_and_small_print_are_dropped():
    html = """<p>An official site</p>
    <header><a href=/>Acme</a><nav><ul><li><a>Jobs</a> | <a>Blog</a></ul></nav></header>
    <div id="cookie-bar"><p>We use cookies.</p><button>Accept</button></div>
    <main><p>Bake cookies.</p></main>
    <footer><a>Imprint</a><p>© 2027 Acme</p></footer><p>Visit us</p>"""
    assert read_html(html).text == "Bake cookies."


@pytest.mark.parametrize(
    "html",
    [
        "<header><h1><a>Pay 50</a></h1></header>",
        "<header><p>Pay 50</p></header><main>x</main>",
        "<main>x</main><aside><a>Pay 50</a></aside>",
        "<main>x</main><footer>Pay 50</footer>",
        "<article><footer><a>Pay 50</a></footer></article>",
        "<body class=no-cookies><form><a>Pay 50</a></form>",
        "<div class=cookies-not-accepted><a>Pay 50</a></div>",
        "<div class='page has-cookie-banner'><p>Pay 50, with cookies</p></div>",
        "<div class=cookie-banner><p>We use cookies.<p>Pay 50",
        "<header><p>Pay 50, baking cookies</p></header><main>x</main>",
        "<header><h2>Baker</h2><a>Pay 50</a></header><p>x</p>",
        "<header><h1>Baker</h1><a>Pay 50</a></header><main>x</main>",
        "<p>x</p><footer><a>Pay 50</a></footer>",
        "<nav><a>Home<p>x</p></a><p>Pay 50",
        "<nav><a>Home<main><p>Pay 50",
        "<p>Pay 50</p><nav></nav><article>Other jobs</article>",
        "<h1>Baker</h1><p>Pay 50</p><nav></nav><main>x</main>",
        "<main>x</main><footer></footer><article>Pay 50</article>",
        "<footer>Pay 50. © Acme</footer>",
        "<div hidden>Pay 50</div>",
        "<noscript>Pay 50</noscript>",
        "<svg><path><p>Pay 50",
        "<head><meta charset=utf-8><p>Pay 50",
    ],
)
def test_content_survives_wherever_it_stands(html):
    assert "Fully remote" in read_html(html.replace("Pay 50", "Fully remote")).text


def test_a_fact_survives_even_in_the_margins():
    html = "<p>City: Oslo</p><nav></nav><main>Bake</main><footer></footer><p>Pay 50</p>"
    assert read_html(html).text == "City: Oslo\nBake\nPay 50"


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<table><tr><td>", "<b></p>"])
def test_content_survives_hostile_nesting(opening):
    text = read_html(opening * 20_000 + "&#" + "9" * 5000 + "; Pay 50").text
    assert text.endswith("Pay 50")


@given(st.integers(1, 999), st.integers(1, 10**7), st.sampled_from(["span", "a", "b", "time"]))
def test_numbers_in_neighbouring_elements_stay_apart(first, second, tag):
    text = read_html(f"<{tag}>{first}</{tag}><{tag}>{second:,} EUR</{tag}>").text
    assert [figure.values[0] for figure in read_numbers(text, "en")] == [first, second]


PIECES = "<p> </p> <td> <tr> </table> <li> <ol> </ul> <dt> <dd> <del> </s> <a <!-- --> <![ & x 1"


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3)).map("".join))
def test_what_follows_never_removes_earlier_content(soup):
    assert read_html(f"<p>Pay 50</p>{soup}").text.startswith("Pay 50")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<a href="https://x.test/A?b&amp;c&copy=1">Go</a>', "Go <https://x.test/A?b&c&copy=1>"),
        ("<a href=/One/>One<a href=/two>Two</a>", "One </One/> Two </two>"),
        ('<img src="/A.png" alt="A loaf">', "(image: A loaf </A.png>)"),
        ('<a href="#top">Up</a> <a href="javascript:f()">Run</a>', "Up Run"),
        ('<nav><a href="/">Home</a></nav><main>Bake</main>', "Bake"),
    ],
)
def test_addresses_are_shown_only_when_asked_for(html, text):
    assert read_html(html, links=True).text == text
    assert "<" not in read_html(html).text


def test_a_bracket_in_an_attribute_does_not_end_or_open_a_tag():
    assert read_html("<p title='a < b > c'>Pay</p>to <ada@example.com>").text == (
        "Pay\nto <ada@example.com>"
    )
