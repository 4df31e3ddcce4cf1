"""Which English words are ordinary ones, that a translation would not leave as they are.

Capitals hide the difference between a label ("Overview") and a name ("Telegram"), and no detector
sees it, so this takes a vocabulary: that of apps, shops, job ads and everyday life.
"""

import re

from glossline.text.lookups import set_of

_ORDINARY = set_of("""
a about above accept access accessory accommodation accord account accountant accuracy achieve
across act action activate active activity actual adapt add addition address adjust administration
adult advance advantage advertise advice advisor affect after afternoon again against age agency ago
agree ahead aim air airport alert align all allow almost alone along already also alter always am
among amount an analysis analyst and angle animal announce annual anonymous another answer any
anyone anything anytime anywhere apartment appear applicant application apply appoint appropriate
approval approve archive are area around arrange arrival arrive arrow art article artist as ascend
ask aspect assign assist assistant associate at attach attempt attend attention attorney attribute
audience authenticate author authorise authorize automatic automatically autumn avail average avoid
await award away back background bad badge bag bake balance ban basic basket bath bathroom battery
be beach beautiful beauty because become bed bedroom beef been before begin behavior behaviour
behind below belt bench benefit best better between bicycle big bike bill bind birth birthday black
blank blanket block blue blur board body boil bold book bookmark boot border borrow both bottle
bottom bound bowl box boy branch bread break breakfast bright bring broadcast broken brown browse
brush build built bullet bundle business busy but button buy by calculate calendar call camera
campaign can cancel candidate cannot capacity caption capture car card care career carry cart case
cash cashier cast cat catalog catalogue catch category cause caution cell center centre certificate
chain chair challenge change channel chapter character charge chart cheap check checkout cheese
chicken chief child children choice choose chosen church circle city claim class clean clear clerk
click clipboard clock close cloth clothes cloud coat coffee cold collapse collect color colour
column combine come comfort command comment commit common community company compare compatible
complete compose compress condition confident configure confirm conflict connect consent consultant
contact contain content continue contract contribute control conversation convert cook coordinator
copy corner correct cost cotton could count country course cover create credential credit crew crop
cross cup currency current curve custom customer customise customize cut daily damage danger dark
dash database date day deactivate deadline deal dear december decide decline decrease deep default
define degree delay delete deliver delivery deny depart depend deposit depth deputy descend describe
description desk destination detail detect develop device diagram diamond did die difference
different difficult dimension dinner direction director directory disable discard disconnect
discount discover discuss dish dismiss display distance distribute divide do doctor document does
dog donate done door dot double down draft drag draw dress drink drive driver drop dry due duplicate
duration during each early earn ease east easy eat edge edit education effect egg eight either
electric else embed emergency employ employee empty enable encrypt end energy engine engineer enjoy
enough ensure enter entire entry environment episode equal equipment erase error estimate even
evening event ever every everyone everything exact example exceed exchange exclude execute exist
exit expand expect expense expensive experience expire expiry explain explore extend external eye
face fail failure fall false family far fashion fast father favorite favourite feature february fee
feel female fetch few field figure file fill find fine finish fire first fish fit five fix flag flat
flight flip floor flour flower fly fold folder follow font food foot for forbidden force forever
forget forgot form forward found four frame free frequency frequent fresh fri friday friend from
front fruit full fun fund furniture further future gallery game garden garlic gender general
generate get gift girl give glass go goal gone good goodbye got grade grant graph gray great green
grey grid ground group grow guest guide had hair half hand handle happen happy hard has hat have he
head headphone health hear heart heat heavy height hello help her here hidden hide high highlight
hint hire his history hold holiday home hope horizontal hospital hot hour house how human ice idea
identify identity idle if ignore image important improve in inactive inbox inch include income
incorrect increase indent industry inform ingredient initial inner input insert inside inspect
install instance instead instruction insurance interest intern internal interview into introduce
invalid inventory invert invitation invite invoice is issue it italic item its jacket january
jewellery jewelry job join journey juice july jump june just keep key keyboard keyword kid kind
kitchen knife know known lamp land landscape language large last late launch law lawyer layer lead
learn least leather leave left leg legal lemon length less lesson let letter level library licence
license life light like limit line list listen little load loan local locate lock long look loop
lose loss lost love low lunch machine made main maintain maintenance make male man manage mandatory
many map march mark market match may me meal mean measure meat meet member memory men mention merge
message method middle might milk minute mirror miss mistake mix modify mon monday money month moon
more morning most mother mount mountain mouse move movie much multiple music must mute my narrow
native nature navigate near necessary need neither network never new news next nice night nine no
nobody none nor north not note nothing notice notification notify now number nurse object occur
october of off offer office officer often oil old on once one onion only oops opacity open operate
opportunity optional or orange order organise organize origin other our out outer outline output
outside over overdue overview overwrite own pack package page paid paint pair pants paper paragraph
parent part participant pass past paste path pattern pause pay pen pencil pend people pepper percent
perform period permission permit person personal phone photo pick picture piece pillow pink place
plain plant plate play please pocket point policy poll poor popular portrait possible pot potato
power practice prefer preference prepare present preserve press prevent preview previous price
primary print priority privacy private proceed produce product profile progress project promote
property protect provide public publish pull purchase pure purple purpose put qualify quality
quantity quarter query question queue quick quiet quit quote rain raise random range rank rate raw
reach react read ready real reason receipt receive recent recipe recipient recommend record recover
recovery rectangle recur red redeem redirect redo reduce refer reference refresh refund register
regular reject relate release relevance reload remain remember remind remote remove rename renew
rent reopen repair repeat replace reply report representative request require research resend
reservation reserve reset resize resolve resource respond response responsibility responsible rest
restart restore restrict result resume retail retention retrieve retry return reveal reverse revert
review revoke reward rewind rice right ring risk river road role room root rotate round row rule run
safe safety salary sale salt same sample sat saturday save say scale scene schedule school science
scientist scope screen scroll sea search season seat second secondary secret section secure security
see seek seem seen select sell send sensitive sent sentence separate series serve setting seven
several shadow shall shape share sharp she sheet shelf ship shirt shoe short shortcut should show
shown shuffle shut side sidebar sign signature silent silver similar simple since single six size
skill skin skip skirt sleep sleeve slice slide slow small smooth snow so soap sock soft sold solid
solve some someone something song soon sorry sort sound soup source south space speak speaker
special specialist specific specify speed spell spend split spoon spring square staff stage star
state statement statistic stay steel step still stock stone storage store story straight street
strength stroke strong structure student study style subject submit subscribe subscription subtitle
subtotal succeed success such sugar suggest suit summary summer sun sunday supervisor supply sure
surname suspend sweater sweet switch synchronise synchronize table take talk tall target task taste
tax tea teach technician tell temperature template temporary ten term than thank that the their them
theme then there these they thick thin thing think third this those thought three threshold through
thu thumbnail thursday tie time tiny title to today together toggle tomorrow tonight too took tool
top topic total touch towel town toy track trade train transfer translate trash travel tree trend
trial triangle trip trouble trousers true trust try tue tuesday turn twice two under underline
understand undo unique unit unless until up upcoming upon upper urgent us usage use user username
usual vacancy vacation valid validate value vegetable vehicle vendor verify vertical very view
visibility visible visit visitor voice volume volunteer vote voucher wage wait wake walk wall wallet
want warehouse warm warn warranty was wash watch water way we weak wear weather wed wednesday week
weight welcome well went were west wet what wheel when where whether which while white who whole why
wide width will win window wine winter wire wish with withdraw within without woman women wood
wooden wool word work world would wrap write written wrong year yellow yes yesterday yet you young
your yourself zero
""")
# Most languages that write Latin letters have these too.
_BORROWED = set_of("""
admin administrator agent album app audio auto avatar banner bar basis blog bonus bus cache chat
code cookie data debug design desktop dialog digital domain element ellipse email emoji extra feed
film filter format forum genre global host hotel index info internet junior laser link log logo mail
manager manual markdown marketing media medium menu mobile mode model modern module monitor normal
offline online original partner playlist plugin port post premium proxy radio region router scan
script senior server software standard start status studio symbol system tablet tag test token
trailer video web webhook widget zoom
""")
# Many of those languages have these too, but a language in other letters translates them.
_ANGLICISMS = set_of("""
backup browser budget client computer dashboard database download editor export feedback header icon
import information instrument interval label layout live login logout material maximum meter minimum
moment name newsletter option password plan platform player position problem process program
protocol scanner score service session set setup shop smart sport stop stream support sync tab team
text ticket timeout tip type update upgrade upload version website zone
""")
_SHARED = {
    "fr": r"(?!sel|cre|gen|veri|ope|pre|ref|res|dec|edi|exe|loc)\w{2,}(?:[ts]ion|ance|ence|ure)"
    "|article|contact|date|document|image|menu|message|minute|note|page|public|source|total|volume"
    "|client|service|type|zone",
    "es": r"no|color|error|general|global|horizontal|vertical|local|personal|total|visible",
    "ca": r"no|color|document|error|general|horizontal|vertical|local|personal|total|visible",
    "pt": "horizontal|item|local|total|vertical|volume",
    "it": "account|file|home|no|privacy|volume",
    "de": "animation|definition|detail|horizontal|in|installation|integration|migration|minute"
    "|navigation|optional|orange|organisation|person",
    "nl": "account|contact|detail|document|help|item|week",
    "ro": "contact|document|general|local|personal|public|total|vertical",
}
_ENDING = re.compile(r"(?:ie[sd]|ily|e?s|ed|ing|ly|e?r|est|ment|ness|ful|less|[ai]ble|a?t?ion|al)$")
# Endings that make a word English and ordinary whatever its stem.
_TELLTALE = re.compile(
    r"[a-z]{3}(?:[^e]ed|ness|less|ously|ally|ship|ings|ity|ies|[ae]ncy|tions?|ical|ments?|ytics)$"
    r"|[a-z]{6}ing$"
)


def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is plain English: `saved`, `payments`, but not `server`."""
    if is_borrowed(word):
        return False
    return _is_listed(word) or bool(_TELLTALE.search(word))


def is_known(word: str) -> bool:
    return is_borrowed(word) or is_ordinary(word)


def is_borrowed(word: str) -> bool:
    return word.removesuffix("s") in _BORROWED or word in _BORROWED


def is_shared(word: str, language: str) -> bool:
    """Whether another language spells the word the same way: `description` in French."""
    forms = {word, word.removesuffix("s")}
    if forms & _ANGLICISMS:
        return True
    return language in _SHARED and bool(re.fullmatch(f"(?:{_SHARED[language]})s?", word))


def _is_listed(word: str, endings: int = 2) -> bool:
    """Whether the word is in the vocabulary, once up to so many endings are taken off."""
    if word in _ORDINARY or word in _ANGLICISMS:
        return True
    ending = _ENDING.search(word)
    if not ending or not endings:
        return False
    # `copies`, `saving`, `shipped` and `creation` lose or gain a letter before the ending.
    stem = word[: ending.start()]
    stems = [stem + lost for lost in ("", "e", "y", "t", "ate")]
    if len(stem) < 2:
        return False
    if stem[-1] == stem[-2]:
        stems.append(stem[:-1])
    return any(len(base) > 2 and _is_listed(base, endings - 1) for base in stems)
