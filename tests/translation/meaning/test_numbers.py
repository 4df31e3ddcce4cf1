import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.meaning import said


@pytest.mark.parametrize(
    ("source", "target", "language", "expected"),
    [
        ("Holds 85 kg, now €24.90", "Trägt 58 kg, jetzt 2,49 €", "de", "number!"),
        ("Rent is 950 EUR for 6 months.", "Le loyer est de 590 EUR pour 6 mois.", "fr", "number!"),
        ("Your locker code is 7305.", "El código de tu taquilla es 7350.", "es", "number!"),
        ("A deposit of $5 is due.", "Eine Kaution von 8 $ ist fällig.", "de", "number!"),
        ("Ring +44 20 7946 0958.", "Appelez le +33 1 23 45 67 89.", "fr", "number?"),
        ("Ring 020 7946 0958.", "Appelez le 020 0958 7946.", "fr", "number?"),
        ("Order part KT-4410-B.", "Bestellen Sie das Teil KT-4410-D.", "de", "number?"),
        ("Bake for 25 minutes.", "Einige Minuten backen.", "de", "number?"),
        ("Fits 12 V sockets.", "Für 12 V. 3 Jahre Garantie.", "de", "number?"),
        ("We raised 4 million.", "Wir haben 4 Milliarden gesammelt.", "de", "number?"),
        ("We raised 4 million.", "Wir haben insgesamt 4 gesammelt.", "de", "number?"),
        ("The tour takes nine days.", "Die Reise dauert elf Tage.", "de", "number?"),
        ("Keep it at -18 °C.", "Bei 18 °C aufbewahren.", "de", "number?"),
        ("Parking costs $30 a week.", "Le parking coûte 30 € par semaine.", "fr", "currency?"),
        ("The ticket costs £12.", "Билет стоит 12 долларов.", "ru", "currency?"),
        ("The ticket costs 40 euros.", "チケットは40円です。", "ja", "currency?"),
        ("The box weighs 15 lb.", "Die Kiste wiegt 15 kg.", "de", "unit?"),
        ("The screw is 8 mm long.", "Die Schraube ist 8 cm lang.", "de", "unit?"),
        ("The notice is 3 months.", "Срок уведомления — 3 недели.", "ru", "unit?"),
        ("The shop opens on 9 June.", "Der Laden öffnet am 9. Juli.", "de", "date?"),
        ("We deliver on Tuesday.", "Nous livrons le jeudi.", "fr", "date?"),
        ("It is due on 21 April 2026.", "Es ist am 12. Mai 2028 fällig.", "de", "date? number!"),
        ("Apply by 5 March 2027.", "Bewerbung bis zum 05.04.2027.", "de", "number?"),
    ],
)
def test_a_changed_number_is_caught(source, target, language, expected):
    assert said(source, target, language) == expected


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("Ready in 4 weeks for $2,480.75", "In vier Wochen fertig für 2.480,75 $", "de"),
        ("Pay is £45k to £52k a year.", "Das Gehalt liegt bei 45.000 bis 52.000 £ im Jahr.", "de"),
        ("Pay is $60,000–$75,000.", "Зарплата: от 60 до 75 тыс. долларов США.", "ru"),
        ("Over 30,000 guests", "超过3万名客人", "zh"),
        ("A budget of $1.5 million", "予算は150万ドル", "ja"),
        ("We sold 2 billion tickets.", "Vendimos 2000 millones de entradas.", "es"),
        ("Up to 250,000 rupees", "2.5 लाख रुपये तक", "hi"),
        ("Room 214 has 16 seats.", "تضم الغرفة ٢١٤ ستة عشر مقعدًا.", "ar"),
        ("Delivery in 2 days", "التوصيل خلال يومين", "ar"),
        ("The bar closes at 11 pm.", "Die Bar schließt um 23 Uhr.", "de"),
        ("Open 8:30 am to 6 pm", "Ouvert de 8 h 30 à 18 h", "fr"),
        ("Open 9am-5pm on weekdays", "Avoinna arkisin klo 9.00–17.00", "fi"),
        ("Starts at 7:30 pm", "오후 7시 30분에 시작", "ko"),
        ("Apply by March 5, 2027.", "2027年3月5日までにご応募ください。", "ja"),
        ("Apply by 03/25/2027.", "Подайте заявку до 25 марта 2027 года.", "ru"),
        ("Closed from Dec 24 to Jan 2", "Geschlossen vom 24.12. bis 02.01.", "de"),
        ("Closed on Monday, 4 May", "Đóng cửa vào thứ 2, ngày 4 tháng 5", "vi"),
        ("Founded in 2019", "ก่อตั้งเมื่อปี 2562", "th"),
        ("A house from the 18th century", "Una casa del siglo XVIII", "es"),
        ("Music of the 1980s", "Musik der 80er", "de"),
        ("A 5-year warranty", "Пятилетняя гарантия", "ru"),
        ("At least 3 years of experience", "Kamida uch yillik ish tajribasi", "uz"),
        ("At least 3 years of experience", "Камида 3 йиллик иш тажрибаси", "uz-Cyrl"),
        ("Two bedrooms and a garden", "寝室2室と庭", "ja"),
        ("Support 24/7", "Support rund um die Uhr", "de"),
        ("Open 24 hours", "Открыто круглосуточно", "ru"),
        ("Made of 100% wool", "Aus reiner Wolle", "de"),
        ("Save 15% today", "Bugün %15 tasarruf edin", "tr"),
        ("20% off all coats", "所有外套8折", "zh"),
        ("Only 10 miles from the coast", "Nur 16 km von der Küste entfernt", "de"),
        ("Heat the oven to 350 degrees.", "Den Ofen auf 175 Grad vorheizen.", "de"),
        ("Add 1/2 tsp of salt.", "½ TL Salz hinzufügen.", "de"),
        ("Add 1 1/2 cups of milk.", "Добавьте 1,5 стакана молока.", "ru"),
        ("Size: 120 x 60 x 75 cm", "Размер: 120 × 60 × 75 см", "ru"),
        ("It has 256 GB of storage.", "Il dispose de 256 Go de stockage.", "fr"),
        ("A 55-inch screen", "Ein 55-Zoll-Bildschirm", "de"),
        ("Weighs 5 pounds", "Wiegt 5 Pfund", "de"),
        ("Keep it at -18 °C.", "请在零下18°C保存。", "zh"),
        ("Ring 020 7946 0958.", "Appelez le 02 07 94 60 958.", "fr"),
        ("Update to version 2.10.1 first.", "Aktualisieren Sie zuerst auf Version 2.10.1.", "de"),
        ("Turn on 2FA", "Включить двухфакторную аутентификацию", "ru"),
        ("B2B sales manager", "法人営業マネージャー", "ja"),
        ("Watch it in 4K", "4Kで視聴する", "ja"),
        ("Aug", "8月", "ja"),
        ("Pay is 5 000 000 a month.", "Maosh oyiga 5 mln.", "uz"),
        ("Tested for COVID-19", "Проверен на ковид-19", "ru"),
        ("Search for '100-200' now", "Jetzt nach „100-200“ suchen", "de"),
        ("No results", "0件", "ja"),
    ],
)
def test_a_respelled_number_passes(source, target, language):
    assert said(source, target, language) == ""


@pytest.mark.parametrize(
    ("source", "source_lang", "target", "language"),
    [
        ("Büro im 1. Stock", "de", "Office on the 2nd floor", "en"),
        ("Office on the 2nd floor", "en", "Büro im 1. Stock", "de"),
        ("3. OG mit Aufzug", "de", "エレベーター付き4階", "ja"),
        ("Mieszkanie na 3. piętrze", "pl", "Квартира на 4 этаже", "ru"),
        ("Квартира на 4-м этаже", "ru", "Appartement au 3e étage", "fr"),
        ("令和5年に設立", "ja", "Founded in 2023", "en"),
        ("Founded in 2021", "en", "تأسیس در سال ۱۴۰۰", "fa"),
    ],
)
def test_a_local_way_of_counting_is_never_a_finding(source, source_lang, target, language):
    assert "!" not in said(source, target, language, source_lang)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.decimals(200, 10**7, places=2), st.integers(1, 9))
def test_a_price_passes_in_the_local_format_and_fails_with_another_value(price, change):
    source = f"The price is {format_decimal(price, locale='en')} EUR."
    right, wrong = (format_decimal(p, locale="de") for p in (price, price + change * 1000))
    assert said(source, f"Der Preis beträgt {right} EUR.", "de") == ""
    assert "number" in said(source, f"Der Preis beträgt {wrong} EUR.", "de")


@pytest.mark.parametrize(
    ("source", "target", "languages", "expected"),
    [
        ("Simmer for 1.5 hours.", "Laissez mijoter 1 h 45.", ("fr", "en"), "number?"),
        ("Wir öffnen um halb acht.", "We open at 7:30.", ("en", "de"), ""),
        ("It takes 1-14 days.", "Tarda de 1 a 14 días.", ("es", "en"), ""),
        ("We open at 9 pm.", "Wir öffnen um 9 Uhr abends.", ("de", "en"), ""),
        ("We open at 9 pm.", "Wir öffnen um 9 Uhr morgens.", ("de", "en"), "number?"),
        ("Save 20%", "Sparen Sie 20 €", ("de", "en"), "unit?"),
        ("Save €20", "Sparen Sie 20 %", ("de", "en"), "unit?"),
    ],
)
def test_an_amount_is_compared_as_a_whole(source, target, languages, expected):
    assert said(source, target, *languages) == expected


def test_a_floor_may_differ_by_one_and_no_more():
    assert said("3. OG mit Aufzug", "エレベーター付き8階", "ja", "de") == "number!"


@pytest.mark.parametrize(
    ("source", "target", "languages", "expected"),
    [
        ("Gewicht: 1,250 kg", "Weight: 1,250 kg", ("en", "de"), "number?"),
        ("Gewicht: 1,250 kg", "Weight: 1.250 kg", ("en", "de"), ""),
        ("Gewicht: 1,250 kg", "Masa: 1,250 kg", ("pl", "de"), ""),
        ("Price: 1,250 EUR", "Preis: 1,250 EUR", ("de", "en"), "number?"),
        ("Price: 1,250 EUR", "価格：1,250 EUR", ("ja", "en"), ""),
        ("Install version 2.100", "Version 2.100 installieren", ("de", "en"), ""),
    ],
)
def test_a_copied_amount_is_doubted_where_its_mark_changes_meaning(
    source, target, languages, expected
):
    assert said(source, target, *languages) == expected
